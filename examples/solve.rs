//! Opens the tables and solves a board: `cargo run --release --example solve -- BOARD`.

use taquin::{Board, Config, Notation, Options, Solver};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let text = std::env::args().nth(1).unwrap_or("15 14 1 6/9 11 4 12/0 10 7 3/13 8 5 2".into());
    let board: Board = text.parse()?;

    // The tables are opened, and built if need be, when the first 4x4 board asks for them.
    let solver = Solver::new(Config::default())?;
    let solution = solver.solve(board, Options::default())?;

    println!("{} moves: {}", solution.moves.len(), Notation::Blank.write(board, &solution.moves));
    println!("{} nodes in {:?}", solution.stats.counts.generated, solution.stats.elapsed);
    Ok(())
}
