//! `make bench`: the search's own speed, with the tables already loaded. It needs no other files.
//!
//! With `CHART=path`, it also draws the time of a solve against the length of its solution.

use std::{
    collections::BTreeMap,
    hint::black_box,
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use taquin::{
    Algorithm, Board, Config, Goal, Grid, Metric, Options, Puzzle, Shape, Solver,
    api::{Kernel, Scrambles},
    protocol::{Answer, Request, Task},
    puzzle::hardest_boards,
    store::TableFile,
};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

fn main() -> Outcome {
    let goal = Goal::Last.board(Shape::FIFTEEN)?;
    let config =
        Config { pdb_dir: concat!(env!("CARGO_MANIFEST_DIR"), "/pdb").into(), ..Config::default() };
    let solver_with = |kernel, threads| -> Outcome<Solver> {
        let solver = Solver::new(Config { kernel, threads, ..config.clone() })?;
        Ok(solver.load_tables().map(|()| solver)?)
    };
    let (all, one) = (solver_with(config.kernel, config.threads)?, solver_with(config.kernel, 1)?);
    let hardest = hardest_boards(goal).ok_or("the usual goal has its hardest boards")?;
    let random = scrambles(&all, Scrambles { count: 2000, ..Scrambles::new(goal, 1) })?;
    let each = |boards: &[Board], task: fn(_) -> Task| {
        boards.iter().map(|&board| task(board.into())).collect::<Vec<_>>()
    };

    let usual = Options::default();
    let astar = Options { algorithm: Algorithm::Astar, ..usual };

    println!(
        "{:28} {:8} {:>7} {:>8} {:>11} {:>9} {:>7}",
        "work", "kernel", "threads", "seconds", "nodes", "M nodes/s", "ns/node"
    );
    for (name, boards) in [("17 boards of 80 moves", &hardest[..]), ("2000 random boards", &random)]
    {
        for kernel in Kernel::available() {
            row(name, &solver_with(kernel, 1)?, usual, each(boards, Task::Solve));
        }
        row(name, &all, usual, each(boards, Task::Solve));
    }
    row("hint, 2000 random boards", &all, usual, each(&random, Task::Hint));
    for solver in [&one, &all] {
        row("one board of 80 moves", solver, usual, each(&hardest[2..3], Task::Solve));
    }
    let counted = row(
        "--all, one board of 80 moves",
        &all,
        usual,
        vec![Task::SolveAll(hardest[0].into(), 1000)],
    );
    let stored = row("A*, 17 boards of 80 moves", &one, astar, each(&hardest, Task::Solve));

    variants(&all, &random)?;

    println!("\nThat board has {} optimal solutions.", counted[0].count.unwrap_or(0));
    let per_state = |answer: &Answer| {
        Some(answer.memory? as f64 / (answer.peak_open? + answer.peak_closed?) as f64)
    };
    println!(
        "A* took at most {:.1} bytes a stored state.",
        stored.iter().filter_map(per_state).fold(0.0, f64::max)
    );
    let signature = |&board| Ok(all.solve(board, Options::default())?.stats.signature);
    println!(
        "Node signature of the random boards: {}",
        random.iter().map(signature).sum::<Outcome<u64>>()?
    );
    let (waiting, batched) = random_reads(&one)?;
    println!(
        "A random read of the 8-tile table takes {waiting:.0} ns when the next waits for it, and {batched:.1} ns in a batch."
    );

    if let Some(path) = std::env::var_os("CHART") {
        std::fs::write(path, chart(&times_by_length(&all, &one, goal)?))?;
    }
    Ok(())
}

/// The multi-tile metric and partial goals, each after one board that has its tables built.
fn variants(solver: &Solver, random: &[Board]) -> Outcome {
    let warm_row = |name: &str, options, puzzles: Vec<Puzzle>| -> Outcome {
        solver.solve(puzzles[0].clone(), options)?;
        row(name, solver, options, puzzles.into_iter().map(Task::Solve).collect());
        Ok(())
    };
    let multi = Options { metric: Metric::Multi, ..Options::default() };
    warm_row("multi-tile, 2000 random", multi, random.iter().map(|&it| it.into()).collect())?;
    for (side, has_column) in [(4, false), (5, false), (4, true)] {
        let (shape, mut rng) = (Shape::new(side, side)?, ChaCha8Rng::seed_from_u64(1));
        let is_placed = |cell: usize| cell < side || has_column && cell.is_multiple_of(side);
        let cells = (0..shape.cells()).map(|cell| is_placed(cell).then_some(cell as u32 + 1));
        let goal = Goal::with_open_cells(shape, &cells.collect::<Vec<_>>())?;
        let whole = Goal::<Grid>::Last.grid(shape)?;
        let puzzles = random.iter().map(|_| Puzzle::on_grid(whole.shuffled(&mut rng), &goal));
        let name =
            format!("{}, 2000 of {shape}", if has_column { "row, column" } else { "first row" });
        warm_row(&name, Options::default(), puzzles.collect::<Result<_, _>>()?)?;
    }
    Ok(())
}

fn scrambles(solver: &Solver, wanted: Scrambles) -> Outcome<Vec<Board>> {
    Ok(solver
        .scramble(wanted, Options::default())?
        .into_iter()
        .flat_map(|one| Board::try_from(&one.board))
        .collect())
}

/// Times some tasks, submitted together, and prints a row.
fn row(name: &str, solver: &Solver, options: Options, tasks: Vec<Task>) -> Vec<Answer> {
    let (session, began) = (solver.session(), Instant::now());
    let tickets: Vec<_> = tasks
        .into_iter()
        .map(|task| session.submit(Request { options, ..Request::new(task) }))
        .collect();
    // Waiting from the last keeps this thread asleep until the end.
    let answers: Vec<Answer> = tickets.into_iter().rev().map(|ticket| ticket.wait()).collect();
    let (seconds, usage) = (began.elapsed().as_secs_f64(), solver.usage());
    assert!(answers.iter().all(|answer| answer.length.is_some()));
    let nodes: u64 = answers.iter().filter_map(|answer| answer.generated).sum();
    let rate = nodes as f64 / seconds;
    let kernel =
        if options.algorithm == Algorithm::Ida { usage.kernel.to_string() } else { "-".into() };
    let each = 1e9 / rate * usage.threads as f64;
    let rates = (nodes > 0).then(|| format!(" {nodes:11} {:9.1} {each:7.1}", rate / 1e6));
    println!("{name:28} {kernel:8} {:7} {seconds:8.3}{}", usage.threads, rates.unwrap_or_default());
    answers
}

/// The nanoseconds that a read at a random place takes: one after another, and many at once.
#[allow(unsafe_code)]
fn random_reads(solver: &Solver) -> Outcome<(f64, f64)> {
    let file =
        std::fs::File::open(solver.store().path(TableFile::of_set(TableFile::USUAL_SET)[0]))?;
    // SAFETY: tables are never changed in place.
    let table = unsafe { memmap2::Mmap::map(&file)? };
    #[cfg(target_os = "linux")]
    let _ = table.advise(memmap2::Advice::HugePage);
    black_box(table.iter().step_by(4096).fold(0, |sum, byte| sum ^ byte));
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let mut time = |read: &dyn Fn(&[u32]) -> usize| {
        let places: Vec<u32> =
            (0..4_000_000).map(|_| rng.random_range(0..table.len() as u32 - 256)).collect();
        let began = Instant::now();
        black_box(read(&places));
        began.elapsed().as_nanos() as f64 / places.len() as f64
    };
    let waiting =
        time(&|places| places.iter().fold(0, |last, &place| table[place as usize + last].into()));
    Ok((
        waiting,
        time(&|places| places.iter().map(|&place| usize::from(table[place as usize])).sum()),
    ))
}

/// The median time of a solve on one thread, for each length.
fn times_by_length(all: &Solver, one: &Solver, goal: Board) -> Outcome<BTreeMap<usize, Duration>> {
    let mut medians = BTreeMap::new();
    for length in (4..=80).step_by(4) {
        let boards = scrambles(
            all,
            Scrambles {
                count: if length < 80 { 23 } else { 17 },
                distance: Some(length.into()),
                ..Scrambles::new(goal, 2)
            },
        )?;
        let time = |board| Ok(one.solve(board, Options::default())?.stats.elapsed);
        let mut times = boards.into_iter().map(time).collect::<Outcome<Vec<_>>>()?;
        times.sort();
        medians.insert(length, times[times.len() / 2]);
    }
    Ok(medians)
}

fn chart(times: &BTreeMap<usize, Duration>) -> String {
    let x = |length: usize| 70 + 7 * length;
    let y = |seconds: f64| 40.0 - 45.0 * seconds.log10();
    let label = |x: usize, y: f64, anchor: &str, words: &str| {
        format!("<text x='{x}' y='{y:.0}' text-anchor='{anchor}'>{words}</text>\n")
    };
    let mut body = label(70, 22.0, "start", "Median time to solve one board on one thread")
        + &label(x(40), 350.0, "middle", "moves in an optimal solution");
    for (decade, name) in (0..).zip(["1 s", "100 ms", "10 ms", "1 ms", "100 µs", "10 µs", "1 µs"])
    {
        let y = y(0.1f64.powi(decade));
        body += &format!(
            "<path d='M{} {y:.0}H{}' stroke='#d9dee3'/>\n{}",
            x(0),
            x(80),
            label(62, y + 4.0, "end", name)
        );
    }
    body.extend(
        (0..=80).step_by(10).map(|length| label(x(length), 328.0, "middle", &length.to_string())),
    );
    let points: Vec<String> = times
        .iter()
        .map(|(&length, time)| format!("{},{:.1}", x(length), y(time.as_secs_f64())))
        .collect();
    format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='660' height='364' font-family='Helvetica, Arial, sans-serif' font-size='13'>\n\
         <rect width='660' height='364' rx='10' fill='white'/>\n{body}\
         <polyline points='{}' fill='none' stroke='#c2410c' stroke-width='2.5'/>\n</svg>\n",
        points.join(" ")
    )
}
