//! The kernel against the CPU's, on whichever adapter there is. CI names a software one.

use std::sync::Arc;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::{
    Gpu, GpuBackend, PairNode,
    connection::{NodeRoom, choose},
    queue::{AT_ONCE, Request},
};
use crate::{
    backend::{
        Backend, Cpu, Device, GpuError, Hardware, Iteration, IterationResult, Kernel, Node,
        PathPrefix, SearchMode,
    },
    fixtures::{random_goals, with_tables},
    heuristic::{Incremental, OrientedPartition, PartitionPair},
    pdb::{Automaton, Partition},
    puzzle::{Grid, Puzzle},
    runtime::{Budget, Reason, TaskContext},
    store::{AdditiveKind, TableCache},
};

/// A 5x5 board of 76 moves. Its iteration has some hundreds of nodes at 66, and a million at 72.
const DEEP: &str = "11 3 2 5 6/12 0 24 9 13/7 4 16 23 18/1 22 8 10 19/21 15 17 20 14";
/// The goal turned half round, which no test waits for.
const ENDLESS: &str = "0 24 23 22 21/20 19 18 17 16/15 14 13 12 11/10 9 8 7 6/5 4 3 2 1";

/// One puzzle, with one pair of partitions on both devices.
struct Case {
    backend: GpuBackend,
    automaton: Arc<Automaton>,
    /// The root, with the estimate for its bound.
    root: PairNode,
}

fn hardware(room: Option<NodeRoom>) -> Hardware {
    let cpu = Cpu::new(Kernel::Portable, 2, Budget::new(1 << 30));
    Hardware { gpu: Some(Arc::new(Gpu::open(room).unwrap())), ..cpu.into() }
}

fn usual(board: &str) -> Puzzle {
    board.parse::<Grid>().unwrap().into()
}

impl Case {
    async fn new(
        puzzle: &Puzzle,
        hardware: &Hardware,
        cache: &Arc<TableCache>,
        context: &TaskContext,
    ) -> Case {
        let (shape, goal) = (puzzle.shape(), puzzle.completed_goal());
        let partition = Partition::six_tile(shape).unwrap();
        let blank = partition.symmetries(shape, goal.blank())[0].cell(goal.blank());
        let kinds = [AdditiveKind::new(partition, blank)].into_iter();
        let tables = cache.get(kinds, context).await.unwrap();
        let partitions = OrientedPartition::all(puzzle, partition, &tables.tables()).unwrap();
        let pair = [&partitions[0], &partitions[partitions.len() - 1]].map(Arc::clone);
        let state = pair.each_ref().map(|partition| partition.start);
        let heuristic = Arc::new(PartitionPair::new(pair));
        let automaton = match shape == partition.shape {
            true => tables.automaton().clone(),
            false => Arc::new(tables.automaton().transposed()),
        };
        let root = Node {
            state,
            prefix: PathPrefix::default(),
            automaton_state: automaton.start(shape, puzzle.board().blank()),
            left: heuristic.estimate(&state),
        };
        let hardware = hardware.for_proof(Device::Gpu);
        let backend = GpuBackend::new(&hardware, hardware.gpu.clone().unwrap(), heuristic);
        Case { backend, automaton, root }
    }

    /// The root and the iteration for `bound`.
    fn iteration(&self, bound: u8) -> (PairNode, Iteration) {
        let automaton = Some(self.automaton.clone());
        let mode = SearchMode::FirstSolution;
        (
            Node { left: bound, ..self.root },
            Iteration { bound, automaton, list: None, mode, spent: 0 },
        )
    }

    fn request(&self, bound: u8) -> Arc<Request> {
        let (root, iteration) = self.iteration(bound);
        self.backend.request(root, &iteration)
    }

    /// An iteration on the GPU, however small it is.
    async fn on_gpu(&self, bound: u8, context: &TaskContext) -> Result<IterationResult, GpuError> {
        let (request, (_, iteration)) = (self.request(bound), self.iteration(bound));
        let ending = self.backend.finish(&request, iteration, context).await;
        ending.map_err(|_| self.backend.failure.get().unwrap().clone())
    }

    /// Asserts that both devices agree on an iteration, and returns the CPU's result.
    async fn compare(&self, bound: u8, context: &TaskContext) -> IterationResult {
        let (root, iteration) = self.iteration(bound);
        let cpu = self.backend.cpu.run(&[root], iteration, context).await;
        let gpu = self.on_gpu(bound, context).await.unwrap();
        assert_eq!(gpu.prefixes.first(), cpu.prefixes.first());
        assert!(cpu.solutions > 0 || gpu.work.counts == cpu.work.counts, "{:?}", gpu.work);
        cpu
    }
}

#[test]
fn every_shape_gets_the_processor_s_node_counts_and_first_solution() {
    with_tables(|cache, context| async move {
        let (hardware, mut rng) = (hardware(None), ChaCha8Rng::seed_from_u64(1));
        let mut exhausted = 0;
        for partition in Partition::stored().filter(|it| !it.shape.is_packable()) {
            // Some boards are nearer than a path prefix is long, and others are far beyond that.
            for (number, goal) in random_goals(partition.shape).into_iter().enumerate() {
                let puzzle = Puzzle::between(goal.wandered(3 + 10 * number, &mut rng), goal);
                let case = Case::new(&puzzle, &hardware, &cache, &context).await;
                for bound in (case.root.left..).step_by(2) {
                    match case.compare(bound, &context).await {
                        result if result.solutions > 0 => break,
                        result => exhausted += result.work.counts.generated,
                    }
                }
            }
        }
        assert!(exhausted > 100_000, "the iterations that found nothing had {exhausted} nodes");
    });
}

#[test]
fn a_full_batch_and_a_full_stack_lose_no_node() {
    with_tables(|cache, context| async move {
        for (batch, stack, bound) in
            [(2, 400, 68), (100, 160, 68), (100, 600, 70), (3000, 9000, 72)]
        {
            let hardware = hardware(Some(NodeRoom { batch, stack }));
            let case = Case::new(&usual(DEEP), &hardware, &cache, &context).await;
            let expanded = case.compare(bound, &context).await.work.counts.expanded;
            assert!(expanded > 2 * u64::from(stack), "{expanded} nodes would fit on {stack}");
        }
    });
}

#[test]
fn a_node_that_does_not_fit_voids_the_iteration() {
    with_tables(|cache, context| async move {
        // This stack is too small for a depth-first search, which no real one is.
        let hardware = hardware(Some(NodeRoom { batch: 100, stack: 20 }));
        let case = Case::new(&usual(DEEP), &hardware, &cache, &context).await;
        let failure = case.on_gpu(70, &context).await.err();
        assert_eq!(failure, Some(GpuError::failed("it lost some nodes")));
    });
}

#[test]
fn a_failed_allocation_is_an_error() {
    with_tables(|cache, context| async move {
        let hardware = hardware(Some(NodeRoom { batch: 100, stack: u32::MAX / 2 }));
        let case = Case::new(&usual(DEEP), &hardware, &cache, &context).await;
        assert!(matches!(case.on_gpu(66, &context).await, Err(GpuError::Failed(_))));
    });
}

#[test]
fn wrong_node_counts_are_an_error() {
    with_tables(|cache, context| async move {
        let hardware = hardware(None);
        let case = Case::new(&usual(DEEP), &hardware, &cache, &context).await;
        // The GPU gets an automaton that prunes less, as if its copy were damaged.
        let (root, iteration) = case.iteration(76);
        let automaton = Arc::new(Automaton::new(usual(DEEP).shape(), 2));
        let automaton_state = automaton.start(usual(DEEP).shape(), 6);
        let heuristic = case.backend.heuristic.clone();
        let bounds = [case.backend.checking_bound(root), case.root.left];
        let gpu_root = Node { automaton_state, ..root };
        let request = case.backend.gpu.queue(heuristic, automaton, gpu_root, bounds);
        let ending = case.backend.finish(&request, iteration, &context).await;
        let failure = ending.err().and(case.backend.failure.get());
        assert_eq!(failure, Some(&GpuError::failed("its node counts are wrong")));
    });
}

#[test]
fn a_lost_device_fails_its_iteration_and_is_opened_again() {
    with_tables(|cache, context| async move {
        let hardware = hardware(None);
        let endless = Case::new(&usual(ENDLESS), &hardware, &cache, &context).await;
        let request = endless.request(160);
        until(&context, || request.progress().counts.generated > 0).await;
        endless.backend.gpu.shared.connection.lock().device.destroy();
        assert!(matches!(request.outcomes(&context).await, Ok(Err(GpuError::Failed(_)))));
        Case::new(&usual(DEEP), &hardware, &cache, &context).await.compare(68, &context).await;
    });
}

#[test]
fn an_iteration_stays_on_the_processor_until_a_cancelled_one_leaves_the_gpu() {
    with_tables(|cache, context| async move {
        let hardware = hardware(None);
        let endless = Case::new(&usual(ENDLESS), &hardware, &cache, &context).await;
        let mut requests: Vec<_> = (0..AT_ONCE).map(|_| endless.request(160)).collect();
        until(&context, || requests.iter().all(|it| it.progress().counts.generated > 0)).await;

        let case = Case::new(&usual(DEEP), &hardware, &cache, &context).await;
        let (root, iteration) = case.iteration(72);
        let meanwhile = case.backend.run(&[root], iteration.clone(), &context).await.work;
        assert_eq!(meanwhile.device, Device::Cpu);
        requests.pop();
        // The processor may end the iteration before the GPU is between steps, so it is tried again.
        let mut tries = 0..10_000;
        loop {
            let afterwards = case.backend.run(&[root], iteration.clone(), &context).await.work;
            assert_eq!(afterwards.counts, meanwhile.counts);
            if afterwards.device == Device::Gpu {
                break;
            }
            tries.next().expect("the GPU never took the iteration");
        }

        let (root, iteration) = endless.iteration(160);
        context.set_timeout(Some(std::time::Duration::from_millis(300)));
        let stopped = endless.backend.run(&[root], iteration, &context).await.stopped;
        assert_eq!((stopped, endless.backend.failure.get()), (Some(Reason::Timeout), None));
    });
}

#[test]
fn a_job_gets_the_gpu_that_it_was_given() {
    use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu};
    let adapter = |(name, kind, bus): (&str, _, &str)| wgpu::AdapterInfo {
        name: name.into(),
        device_pci_bus_id: bus.into(),
        ..wgpu::AdapterInfo::new(kind, wgpu::Backend::Vulkan)
    };
    let adapters = [
        ("llvmpipe", Cpu, ""),
        ("Iris", IntegratedGpu, "0000:00:02.0"),
        ("H100", DiscreteGpu, "0000:9a:00.0"),
        ("H100", DiscreteGpu, "0000:18:00.0"),
    ]
    .map(adapter);
    for (name, visible, expected) in
        [("", "", 3), ("", "1,0", 2), ("", "7", 3), ("iris", "1", 1), ("LLVM", "GPU-5e", 0)]
    {
        assert_eq!(choose(&adapters, name.into(), visible), Ok(expected), "{name} and {visible}");
    }
    assert_eq!(choose(&adapters[..1], String::new(), ""), Err(GpuError::NotFound));
}

async fn until(context: &TaskContext, holds: impl Fn() -> bool) {
    while !holds() {
        std::thread::sleep(std::time::Duration::from_millis(1));
        context.pause().await.unwrap();
    }
}
