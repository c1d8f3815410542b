//! Which generators a root's build runs. A problem is an error only if one of those refuses it.

use td_sema::Analysis;

/// Whether the build runs one of these generators. None if no build file names any for the root.
fn names_any(analysis: &Analysis, generators: &[&str]) -> Option<bool> {
    let named = analysis
        .project
        .generators(analysis.db, analysis.root_file())?;
    Some(named.iter().any(|own| generators.contains(&own.as_str())))
}

/// Whether the root's build runs one of these generators. A root that no build file names is taken to run the usual ones.
pub(crate) fn runs_any(analysis: &Analysis, generators: &[&str]) -> bool {
    if generators == td_mlir::GENERATORS {
        // Tests give ODS to other tools too, which take more. Those that run the generator say so.
        let root = analysis.root_file();
        let text = analysis.db.borrow_text(root).as_str();
        return !analysis.project.is_test_input(analysis.db, root)
            || generators.iter().any(|tool| text.contains(tool));
    }
    let is_usual = |generator: &&str| td_llvm::generators::is_usual(&analysis.snapshot, generator);
    names_any(analysis, generators).unwrap_or_else(|| generators.iter().any(is_usual))
}

/// Whether a build file names the root's generators, and none of these is among them.
pub(crate) fn leaves_out(analysis: &Analysis, generators: &[&str]) -> bool {
    names_any(analysis, generators) == Some(false)
}
