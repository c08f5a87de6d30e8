//! The native half of the Python package, built on taquin's typed API. `taquin/_native.pyi`
//! declares this module, and the package's Python files wrap it in the public interface.

mod batch;
mod errors;
mod question;
mod results;
mod solver;
mod waiting;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{question::Question, solver::Solver};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
