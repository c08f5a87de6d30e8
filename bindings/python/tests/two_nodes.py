"""A Ray cluster of two nodes on this machine, with one CPU each. One claims a GPU."""

import contextlib
import os

import ray
from ray.cluster_utils import Cluster


@contextlib.contextmanager
def running():
    assert os.environ.get("TAQUIN_IS_OFFLINE"), "run this through build-tools/offline"
    node = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "object_store_memory": 200 << 20}
    cluster = Cluster(initialize_head=True, head_node_args={**node, "include_dashboard": False})
    try:
        cluster.add_node(**node, num_gpus=1)
        ray.init(cluster.address, _node_ip_address="127.0.0.1", log_to_driver=False)
        ray.data.DataContext.get_current().enable_progress_bars = False
        yield
    finally:
        ray.shutdown()
        cluster.shutdown()
