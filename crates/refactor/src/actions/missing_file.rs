//! Creates the file that an `include` lacks.
//!
//! ```text
//! include "ToyInstrMul.td"   =>   the same, and an empty ToyInstrMul.td beside it
//! ```

use td_eval::Location;
use td_sema::includes;

use super::Action;
use crate::Plan;
use crate::request::Request;

pub(super) fn offer(request: &Request) -> Vec<Action> {
    let cursor = Location {
        file: request.file,
        range: request.range,
    };
    let Some((written, path)) = includes::to_create(&request.analysis.view(), cursor) else {
        return Vec::new();
    };
    vec![Action::new(
        format!("Create `{written}`"),
        Plan::creating(path),
    )]
}

#[cfg(test)]
mod tests {
    use td_fixture::Fixture;

    use crate::testing::{check_not_offered, listed};

    #[test]
    fn is_beside_its_includer() {
        let actions = listed(
            &Fixture::new("//- lib/a.td\ninclude ‸\"Part.td\"\n"),
            |_| true,
        );
        assert_eq!(actions[0].title, "Create `Part.td`");
        let plan = actions[0].plan.as_ref().unwrap();
        assert!(plan.creates.as_ref().unwrap().ends_with("lib/Part.td"));
    }

    #[test]
    fn is_not_for_a_file_that_is_found() {
        check_not_offered("Create", "include ‸\"Part.td\"\n//- Part.td\n");
    }
}
