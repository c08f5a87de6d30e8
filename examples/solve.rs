use std::time::Instant;
use taquin::{api::*, *};
fn main() {
    let a: Vec<String> = std::env::args().collect();
    let s = Solver::new(Config {
        threads: a[1].parse().unwrap(),
        pdb_dir: "pdb".into(),
        ..Config::default()
    })
    .unwrap();
    s.load_tables().unwrap();
    let algorithm = if a.len() > 2 { Algorithm::Astar } else { Algorithm::Ida };
    for line in std::io::stdin().lines() {
        let line = line.unwrap();
        let boards: Vec<(Board, usize)> = line
            .split('@')
            .map(|l| (l.parse().unwrap(), l.split('#').nth(1).unwrap().trim().parse().unwrap()))
            .collect();
        let t = Instant::now();
        let ses = s.session();
        let ts: Vec<_> = boards
            .iter()
            .map(|&(b, l)| {
                (
                    ses.submit(Request {
                        options: Options { algorithm, ..Options::default() },
                        ..Request::new(Task::Solve(b.into()))
                    }),
                    l,
                )
            })
            .collect();
        let mut n = 0;
        for (t, l) in ts.into_iter().rev() {
            let a = t.wait();
            assert_eq!(a.length, Some(l), "{a:?}");
            n += a.generated.unwrap();
        }
        println!("{} {n}", t.elapsed().as_secs_f64());
    }
}
