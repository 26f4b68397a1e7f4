// A block's place in its cluster, the cluster's barrier, and the shared memory of its other blocks.
#pragma once

#define __WS_CLUSTER_NUMBER(name, special)           \
  __WS_DEVICE unsigned name() {                      \
    unsigned value;                                  \
    asm("mov.u32 %0, %%" special ";" : "=r"(value)); \
    return value;                                    \
  }
#define __WS_CLUSTER_SIZE(name, special)                                                         \
  __WS_DEVICE dim3 name() {                                                                      \
    unsigned x, y, z;                                                                            \
    asm("mov.u32 %0, %%" special ".x; mov.u32 %1, %%" special ".y; mov.u32 %2, %%" special ".z;" \
        : "=r"(x), "=r"(y), "=r"(z));                                                            \
    return {x, y, z};                                                                            \
  }
__WS_CLUSTER_NUMBER(__clusterRelativeBlockRank, "cluster_ctarank")
__WS_CLUSTER_NUMBER(__clusterSizeInBlocks, "cluster_nctarank")
__WS_CLUSTER_SIZE(__clusterDim, "cluster_nctaid")
__WS_CLUSTER_SIZE(__clusterRelativeBlockIdx, "cluster_ctaid")
__WS_CLUSTER_SIZE(__clusterGridDimInClusters, "nclusterid")
__WS_CLUSTER_SIZE(__clusterIdx, "clusterid")

__WS_DEVICE void __cluster_barrier_arrive() {
  asm volatile("barrier.cluster.arrive;" ::: "memory");
}
__WS_DEVICE void __cluster_barrier_arrive_relaxed() {
  asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
}
__WS_DEVICE void __cluster_barrier_wait() { asm volatile("barrier.cluster.wait;" ::: "memory"); }
__WS_DEVICE void __threadfence_cluster() { asm volatile("fence.sc.cluster;" ::: "memory"); }

__WS_DEVICE void* __cluster_map_shared_rank(const void* address, unsigned rank) {
  void* there;
  asm("mapa.u64 %0, %1, %2;" : "=l"(there) : "l"(address), "r"(rank));
  return there;
}
__WS_DEVICE unsigned __cluster_query_shared_rank(const void* address) {
  unsigned rank;
  asm("getctarank.u64 %0, %1;" : "=r"(rank) : "l"(address));
  return rank;
}
