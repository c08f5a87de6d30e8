//! The native half of the Python package, built on taquin's typed API. `taquin/_native.pyi`
//! declares this module, and the package's Python files wrap it in the public interface.

mod batch;
mod errors;
mod question;
mod results;
mod reviews;
mod solutions;
mod solver;
mod step;
mod waiting;

/// In an array of results, the number for an unsolvable board, or for what is not proven.
const NO_VALUE: i32 = -1;
/// What fills a row of moves after its last.
const PADDING: i8 = -1;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{question::Question, solver::Solver, step::step};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
