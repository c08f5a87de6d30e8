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
    let t = Instant::now();
    s.load_tables().unwrap();
    println!("load {:?}", t.elapsed());
    for f in &a[2..] {
        let text = std::fs::read_to_string(format!("../shared/boards/{f}.txt")).unwrap();
        let mut best = 1e9f64;
        let mut n = 0;
        for _ in 0..3 {
            let t = Instant::now();
            let ses = s.session();
            let ts: Vec<_> = text
                .lines()
                .map(|l| {
                    (
                        ses.submit(Request::new(Task::Solve(l.parse::<Board>().unwrap().into()))),
                        l.split('#').nth(1).unwrap().trim().parse::<usize>().unwrap(),
                    )
                })
                .collect();
            n = 0;
            for (t, l) in ts.into_iter().rev() {
                let a = t.wait();
                assert_eq!(a.length, Some(l), "{a:?}");
                n += a.generated.unwrap();
            }
            best = best.min(t.elapsed().as_secs_f64());
        }
        println!("{f} {best:.3}s {n} nodes {:.2} ns", best * 1e9 / n as f64);
    }
}
