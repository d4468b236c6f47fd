# Every study in miniature, on offline data. It shows that the pipeline works, not what the papers claim.
seeds: 2
group_size: 48
minutes: 2
data:
  nci: {graphs: 1200, max_atoms: 24}
  digits: {graphs: 700, neighbours: 4}
  digits-knn: {graphs: 900}
  pattern-gen: {graphs: 140}
  cluster-gen: {graphs: 240}
studies:
  benchmarks: {datasets: [pattern-gen, cluster-gen, digits]}
  floor: {datasets: [pattern-gen]}
  ogb: {datasets: [nci]}
  deep_gnn:
    datasets: [digits-knn]
    axes: {depths: [2, 8, 32], tuning: &tuning [{lr: 3.0e-3}]}
  as_released: {datasets: [digits-knn], axes: {depths: [8], tuning: *tuning}}
  embeddings: {datasets: [digits-knn], axes: {depths: [32]}}
  pe_depth: {datasets: [nci]}
  readout: {datasets: [nci]}
  curvature: {datasets: [nci]}
  runtime: {datasets: [nci, pattern-gen]}
  scalability: {axes: {nodes: [500, 1000, 2000]}}
  hierarchy: {axes: {depths: [4], branchings: [3, 4], rhos: [0, 0.25, 1], few_labels: [true]}, seeds: 3}
  hdse_benchmarks: {datasets: [nci]}
  hdse_peptides: {datasets: [nci]}
  coarsening: {datasets: [nci], axes: {two_levels: [newman]}}
  hdse_large: {datasets: [digits-knn]}
  attention: {datasets: [nci]}
  combined: {datasets: [nci]}
  theory: {axes: {cases: 2000}}
  generalisation: {axes: {nodes: 512}, seeds: 3}
  distortion: {axes: {tree: [4, 3], side: 11, dimensions: [2, 4, 8], steps: 200}, seeds: 3}
  expressivity: {datasets: [brec-gen], axes: {copies: 2, copies_as_numbered: 5}}
rules:
  - {layers: 2, width: 32, heads: 2, bias_width: 16, structure_width: 8, pe_dim: 8, dropout: 0,
     attention_dropout: 0, schedule: cosine, warmup: 1, lr: 5.0e-3, batch_size: 32, accumulate: 1, epochs: 6}
  - {backbone: [gt, gt-full, sat, gps, grit], head: plain, head_layers: 2}
  - {origin: own, epochs: 20}
  - {dataset: [pattern, pattern-gen, cluster, cluster-gen], batch_size: 4}
  - {dataset: digits, standardise: true}
  - {backbone: [gt-full, sat, gps, grit], dataset: nci, epochs: 4, structure_dim: 8, hops: 2, extractor: subtree}
  - {family: [network, synthetic], lr: 0.01, epochs: 40}
  - {backbone: &deep [gcn, jknet, gcnii, gcn-released, jknet-released, gcnii-released, no-gnn], dropout: 0.2}
  - {backbone: goat, clusters: 32, dropout: 0.2, epochs: 150}
  - {backbone: *deep, initial: lap, pe_dim: 16}
  - {backbone: [gin, gatedgcn, mlp], family: [network, synthetic], dropout: 0.2}
  - {study: trial, backbone: [gcn, jknet, gcnii], family: [benchmarks, ogb, peptides], dropout: 0, pe_dim: 8}
  - {backbone: trees, rounds: 100}
  - {study: scalability, epochs: 25, pe_dim: 32}
  - {study: runtime, epochs: 3}
  - {study: generalisation, epochs: 150}
