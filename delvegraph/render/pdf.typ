#let report = json(bytes(sys.inputs.report))
#let (accent, soft, rule, amber) = ("#1c6660", "#5c646d", "#d5d2ca", "#8a5a0c").map(rgb)
#let arabic = ("Noto Naskh Arabic", "Geeza Pro", "Segoe UI", "DejaVu Sans", "DejaVu Sans Mono")

#set document(title: report.blocks.first().text, date: auto)
#set page(paper: "a4", margin: (x: 2.6cm, y: 2.5cm), footer: context align(center, text(9pt, soft, counter(page).display())))
#set text(
  size: 11pt,
  lang: report.language,
  font: ("Libertinus Serif", ..arabic.map(name => (name: name, covers: regex("\p{scx=Arabic}"))), "Noto Sans CJK JP"),
)
#set par(leading: 0.72em, spacing: 1.35em)
#show title: set text(size: if report.blocks.first().text.clusters().len() > 160 { 13pt } else { 20pt })
#show title: set par(leading: 0.5em)
#show title: set block(below: 0.9em)
#show heading: set text(size: 13pt)
#show heading: set block(above: 1.7em, below: 0.9em)

#let words(part) = {
  if part.link != none { link(part.link, text(accent, part.text)) }
  else if part.style == "strong" { strong(part.text) }
  else if part.style == "aside" { text(amber, emph(part.text)) }
  else if part.style == "cite" { text(0.88em, accent, part.text) }
  else if part.style == "code" { box(text(dir: ltr, raw(part.text))) }
  else if part.style == "address" { text(0.88em, soft, part.text) }
  else { text(part.text) }
}
#let line-of(parts) = [#for part in parts {
  if part.style == "address" { linebreak() }
  if part.isolated { "\u{2068}" + words(part) + "\u{2069}" } else { words(part) }
}]

#let grid-of(it) = {
  set text(size: 10pt)
  set par(leading: 0.6em)
  let named = it.role == "comparison"
  if it.caption != "" { block(above: 1.5em, below: 0.4em, sticky: true, text(amber, strong(it.caption))) }
  block(below: 1.5em, breakable: named, table(
    columns: (if named { 0.62fr } else { 1fr }, ..(1fr,) * (it.header.len() - 1)),
    inset: (x, _) => (y: 0.65em, right: 0.7em, left: if x == 0 { 0em } else { 0.7em }),
    stroke: (_, y) => (bottom: if y == 0 { 0.6pt + soft } else { 0.4pt + rule }),
    table.header(..it.header.map(name => text(soft, strong(name)))),
    ..if it.bars == () { it.rows.join().map(line-of) } else {
      it.rows.zip(it.bars).map(((row, share)) => (
        line-of(row.first()),
        [#box(width: 55% * share, height: 0.7em, fill: accent) #line-of(row.last())],
      )).join()
    },
  ))
}

#for it in report.blocks {
  if it.kind == "heading" {
    if it.level == 1 { title(it.text) } else { heading(it.text) }
  } else if it.kind == "grid" {
    grid-of(it)
  } else if it.kind == "items" {
    set text(size: if it.role == "quotes" { 11pt } else { 10pt })
    (if it.numbered { enum } else { list })(tight: false, spacing: 1.15em, ..it.lines.map(line-of))
  } else if it.role == "notice" {
    block(width: 100%, fill: rgb("#f2f0ea"), inset: 0.8em, radius: 3pt, text(10pt, line-of(it.line)))
  } else {
    par(text(if it.role == "lead" { 12pt } else { 11pt }, line-of(it.line)))
  }
}
