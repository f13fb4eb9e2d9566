// Items' labels, on A4 sheets of 3 by 7 that measure 63.5 by 38.1 mm. It reads data.json, which src/stickers.rs writes;
// text from there is never read as markup.

#let data = json("data.json")

#set document(title: data.title)
#set page(paper: "a4", margin: (x: 7.2mm, top: 15.1mm, bottom: 15mm))
#set text(font: "Libertinus Serif", size: 9pt, number-type: "lining")
#set par(leading: 0.45em)

#let sticker((number, title, note, code)) = block(width: 100%, height: 100%, inset: (y: 3mm, right: 3mm), clip: true, grid(
  columns: (27mm, 1fr),
  align: horizon,
  image(bytes(code), format: "svg", width: 27mm),
  stack(
    spacing: 2mm,
    text(size: 14pt, weight: "bold", number),
    block(height: 15mm, clip: true, pad(y: 0.5mm, align(top, title))),
    text(weight: "bold", note),
  ),
))

#for sheet in data.labels.chunks(21) {
  pagebreak(weak: true)
  grid(columns: (63.5mm,) * 3, rows: 38.1mm, column-gutter: 2.5mm, ..sheet.map(sticker))
}
