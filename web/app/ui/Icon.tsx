/** Strokes on a grid of 20 by 20. */
const PATHS = {
  home: "M3 9.5 10 3l7 6.5M5 8v9h3.5v-5h3v5H15V8",
  gavel: "m10.5 2.5 6 6M6.5 6.5l6 6M11.5 3.5l-4 4M15.5 7.5l-4 4M9.5 9.5l-7 7M11 17.5h7",
  people: "M10.5 6.5a3 3 0 1 1-6 0 3 3 0 0 1 6 0M2 17c0-6 11-6 11 0M13 3.7a3 3 0 0 1 0 5.6M15 12.6c2 .7 3 2.2 3 4.4",
  box: "M3 6.5 10 3l7 3.5v7L10 17l-7-3.5zM3 6.5l7 3.5 7-3.5M10 10v7",
  money: "M2 5h16v10H2zM12 10a2 2 0 1 1-4 0 2 2 0 0 1 4 0M5 10h.1M15 10h-.1",
  mail: "M2.5 4.5h15v11h-15zM2.5 5l7.5 6 7.5-6",
  chat: "M3 4h14v9.5H9L5.5 17v-3.5H3z",
  settings: "M3 6h7m4 0h3M3 14h3m4 0h7M14 6a2 2 0 1 1-4 0 2 2 0 0 1 4 0M10 14a2 2 0 1 1-4 0 2 2 0 0 1 4 0",
  search: "M14 8.5a5.5 5.5 0 1 1-11 0 5.5 5.5 0 0 1 11 0M12.5 12.5 17 17",
  plus: "M10 4v12M4 10h12",
  print: "M6 7V3h8v4M6 14H3V7h14v7h-3M6 11.5h8V17H6z",
  download: "M10 3v10M6 9l4 4 4-4M3.5 16.5h13",
  upload: "M10 13V3M6 7l4-4 4 4M3.5 16.5h13",
  check: "m4 10.5 4 4 8-9",
  alert: "M10 3 2 17h16zM10 8v4M10 14.4v.1",
  more: "M4 9.5v1M4.5 10h-1M10 9.5v1M10.5 10h-1M16 9.5v1M16.5 10h-1",
  menu: "M3 5h14M3 10h14M3 15h14",
  close: "m5 5 10 10M15 5 5 15",
  left: "m12 5-5 5 5 5",
  right: "m8 5 5 5-5 5",
  up: "m5 12 5-5 5 5",
  down: "m5 8 5 5 5-5",
};

export type IconName = keyof typeof PATHS;

/** It is only decoration, so its control needs words of its own. */
export function Icon({ name }: { name: IconName }) {
  return (
    <svg className="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
