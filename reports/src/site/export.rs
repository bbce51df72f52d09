//! A table as LaTeX, Markdown and CSV. In each, every name stays text.

use crate::table::{Entry, Table};
use crate::text::{printable, wrap};

/// More lines than this do not fit a page, so the table goes on in another float.
const LATEX_LINES: usize = 42;
const LATEX_NAME_COLUMNS: usize = 26;
const LATEX_TEXT_COLUMNS: usize = 44;

/// The group of each column, which in a comparison is its timing source.
fn groups(table: &Table) -> impl Iterator<Item = &str> {
    let spans = table.groups.iter();
    (spans.flat_map(|(name, span)| vec![&**name; *span])).chain(std::iter::repeat(""))
}

/// The heads and then the rows, as plain text.
fn grid(table: &Table) -> Vec<Vec<String>> {
    let mut lines = table.lines();
    for (head, group) in lines[0].iter_mut().zip(groups(table)) {
        if !group.is_empty() {
            *head += &format!(" ({group})");
        }
    }
    lines
}

/// The lead and the notes follow the rows, in the first column, so that the credit goes along.
pub(super) fn csv(table: &Table) -> String {
    let notes = [&table.lead].into_iter().chain(&table.notes).map(|note| {
        let mut row = vec![String::new(); table.columns.len()];
        row[0] = format!("Note: {note}");
        row
    });
    grid(table)
        .into_iter()
        .chain(notes)
        .map(|row| csv_line(&row))
        .collect()
}

pub(super) fn csv_line(cells: &[String]) -> String {
    let field = |cell: &String| {
        let mut text = printable(cell);
        let is_negative = text.starts_with('-') && text.parse().is_ok_and(f64::is_finite);
        if text.trim_start().starts_with(['=', '+', '-', '@']) && !is_negative {
            text.insert(0, '\'');
        }
        // Some spreadsheets split at semicolons.
        match text.contains([',', '"', ';']) {
            true => format!("\"{}\"", text.replace('"', "\"\"")),
            false => text,
        }
    };
    cells.iter().map(field).collect::<Vec<_>>().join(",") + "\r\n"
}

fn markdown_text(text: &str) -> String {
    let mut out = String::new();
    for (place, c) in printable(text).trim().chars().enumerate() {
        match c {
            '<' => out += "&lt;",
            '>' => out += "&gt;",
            '&' => out += "&amp;",
            // These keep an address or a mention from becoming a link.
            ':' | '@' | '.' if c != '.' || out.to_lowercase().ends_with("www") => {
                out.extend(['\\', c]);
            }
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '#' | '$' | '^' => {
                out.extend(['\\', c])
            }
            '-' | '+' if place == 0 => out.extend(['\\', c]),
            _ => out.push(c),
        }
    }
    out
}

pub(super) fn markdown(table: &Table) -> String {
    let line = |row: &Vec<String>| {
        let cells: Vec<_> = row.iter().map(|cell| markdown_text(cell)).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    let mut lines: Vec<_> = grid(table).iter().map(line).collect();
    lines.insert(1, "|---".repeat(table.columns.len()) + "|\n");
    let notes = table
        .notes
        .iter()
        .map(|note| format!("- {}\n", markdown_text(note)));
    format!(
        "### {}\n\n{}\n\n{}\n{}",
        markdown_text(&table.heading),
        markdown_text(&table.lead),
        lines.concat(),
        notes.collect::<String>()
    )
}

/// Needs no package and no font encoding. What plain pdfLaTeX cannot set shows as its code point.
fn latex_text(text: &str) -> String {
    let mut out = String::new();
    for c in printable(text).chars() {
        match c {
            '&' | '%' | '#' | '_' | '{' | '}' => out.extend(['\\', c]),
            '$' | '\\' | '^' | '~' | '"' => out += &format!("\\texttt{{\\char{}}}", u32::from(c)),
            '`' => out += "\\texttt{\\char18}",
            '<' | '>' | '|' => out.extend(['$', c, '$']),
            // After a line's end, a bracket or a star would be an argument. Hyphens would join.
            '[' | ']' | '*' => out.extend(['{', c, '}']),
            '-' if out.ends_with('-') => out += "{}-",
            'µ' | 'μ' => out += "$\\mu$",
            '×' => out += "$\\times$",
            '±' => out += "$\\pm$",
            '≤' => out += "$\\leq$",
            '−' => out += "$-$",
            '–' => out += "\\textendash{}",
            '§' => out += "\\S{}",
            'Ð' | 'ð' | 'Þ' | 'þ' | '÷' | '\u{80}'..'À' | '\u{100}'.. => {
                out += &format!("(U+{:04X})", u32::from(c));
            }
            _ => out.push(c),
        }
    }
    out
}

/// The lines of a cell, in LaTeX.
fn latex_lines(entry: &Entry) -> Vec<String> {
    let Entry::Compared(cell) = entry else {
        return wrapped(&entry.plain(), LATEX_TEXT_COLUMNS);
    };

    let mut lines = vec![latex_text(&cell.first_line())];
    if let Some(mark) = &cell.mark {
        lines.push(format!("\\textbf{{{}}}", latex_text(mark)));
    }
    for line in wrapped(&cell.asides.join("; "), LATEX_TEXT_COLUMNS) {
        lines.push(format!("{{\\scriptsize {line}}}"));
    }
    lines
}

fn wrapped(text: &str, columns: usize) -> Vec<String> {
    let wrapped = wrap(text, columns, "");
    wrapped.trim_end().lines().map(latex_text).collect()
}

fn latex_row(cells: &[Vec<String>]) -> String {
    let stacked = |lines: &Vec<String>| match &lines[..] {
        [] | [_] => lines.concat(),
        _ => format!(
            "\\begin{{tabular}}[t]{{@{{}}l@{{}}}}{}\\end{{tabular}}",
            lines.join("\\\\")
        ),
    };
    cells.iter().map(stacked).collect::<Vec<_>>().join(" & ") + " \\\\\n"
}

/// Floats for `\input`, which need the packages booktabs and graphicx.
pub(super) fn latex(table: &Table) -> String {
    let mut heads = Vec::new();
    for (column, group) in table.columns.iter().zip(groups(table)) {
        let mut lines = wrapped(&column.name, LATEX_NAME_COLUMNS);
        lines.extend((!group.is_empty()).then(|| format!("\\emph{{{group}}}")));
        heads.push(lines);
    }
    let heads = latex_row(&heads);
    let (mut parts, mut used) = (vec![String::new()], 0);
    for row in &table.rows {
        let cells: Vec<_> = row.entries.iter().map(latex_lines).collect();
        let height = cells.iter().map(Vec::len).max().unwrap_or(1);
        if used > 0 && used + height > LATEX_LINES {
            parts.push(String::new());
            used = 0;
        }
        used += height;
        let last = parts.len() - 1;
        parts[last] += &latex_row(&cells);
    }
    let notes: Vec<_> = table.notes.iter().map(|note| latex_text(note)).collect();
    let mut out = "% Needs \\usepackage{booktabs,graphicx}\n".to_owned();
    for (index, rows) in parts.iter().enumerate() {
        out += &format!(
            "\\begin{{table}}[htbp]\n\\centering\\footnotesize\n\\caption{{{}{}. {}}}\n\
             \\resizebox{{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}}{{!}}{{%\n\
             \\begin{{tabular}}{{{}}}\n\\toprule\n{heads}\\midrule\n{rows}\\bottomrule\n\\end{{tabular}}}}\n\
             \\par\\smallskip\\parbox{{\\linewidth}}{{\\scriptsize\\raggedright {}}}\n\\end{{table}}\n",
            latex_text(&table.heading),
            if index > 0 { ", continued" } else { "" },
            latex_text(&table.lead),
            "l".repeat(table.columns.len()),
            notes.join("\n")
        );
    }
    out
}

/// A document of these files, which lie beside it.
pub(super) fn latex_document(files: &[String]) -> String {
    let inputs = files
        .iter()
        .map(|file| format!("\\input{{{file}}}\n\\clearpage\n"));
    format!(
        "\\documentclass{{article}}\n\\usepackage[margin=2cm]{{geometry}}\n\
         \\usepackage{{booktabs,graphicx}}\n\\begin{{document}}\n{}\\end{{document}}\n",
        inputs.collect::<String>()
    )
}
