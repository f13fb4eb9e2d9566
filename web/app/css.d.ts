/** esbuild gathers each imported style sheet into the page's `bundle.css`. */
declare module "*.css";
