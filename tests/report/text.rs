//! Names and labels stay text in every format.

use std::fs;
use std::process::Command;

use tpbench_datasets::published;

use crate::common::host::has;
use crate::made::{HOSTILE, Lab, results};

/// A site with every paper, and with the hostile text wherever a user can put text.
pub fn hostile_site() -> Lab {
    let mut run = results(HOSTILE);
    run.target.kernel.version = HOSTILE.repeat(3);
    run.target.notes.push(HOSTILE.to_owned());
    run.channels[1].scenario = HOSTILE.to_owned();
    run.overheads[0].variant = HOSTILE.to_owned();
    run.overheads[0].suite = HOSTILE.to_owned();
    let runs = [run.clone(), run, results(&"long".repeat(40))];
    Lab::with_site(&runs, &published::names().collect::<Vec<_>>())
}

#[test]
fn no_cell_is_a_formula_and_no_label_is_markdown() {
    let lab = hostile_site();
    for path in [
        lab.files("site/tables", "csv"),
        lab.files("site/data", "csv"),
    ]
    .concat()
    {
        let mut widths = Vec::new();
        for line in fs::read_to_string(&path).unwrap().lines() {
            let mut quoted = false;
            let cells = line.split(|c| {
                quoted ^= c == '"';
                c == ',' && !quoted
            });
            let cells: Vec<_> = cells.map(|cell| cell.trim_start_matches('"')).collect();
            let is_formula = |cell: &&str| {
                cell.starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err()
            };
            assert!(!cells.iter().any(is_formula), "{line}");
            widths.push(cells.len());
        }
        assert!(widths.iter().all(|&width| width == widths[0]), "{path:?}");
    }
    assert!(
        lab.read("site/data/channels.csv")
            .contains("\"'=1+1<b>&\"\"'")
    );
    let escaped = r#"| =1+1&lt;b&gt;&amp;"'\\{}\$%\#\_\^\~\|\`x\`\[y\](z)時\\n&lt;/svg&gt;"#;
    assert!(lab.read("site/tables/verdicts.md").contains(escaped));
}

#[test]
fn the_latex_compiles() {
    if !has("pdflatex") {
        return;
    }
    let lab = hostile_site();
    let mut latex = Command::new("pdflatex");
    latex.args([
        "-no-shell-escape",
        "-halt-on-error",
        "-interaction=nonstopmode",
        "all.tex",
    ]);
    let output = latex.current_dir(lab.path("site/tables")).output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stdout)
    );
}
