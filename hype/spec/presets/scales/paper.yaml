# The papers' grids, seeds and schedules.
seeds: 10
group_size: 1
minutes: 720
studies:
  benchmarks:
    datasets: [pattern, cluster, mnist, cifar10]
    encodings: &all [none, lap, rw, flat-lap-hgcn, flat-lap-hnn, flat-rw-hgcn, flat-rw-hnn, 1, 2, 3, 4, 5, 6, 7, 8]
  floor:
    datasets: [pattern, cluster]
    seeds: 3
  ogb:
    datasets: [molhiv, ppa, molpcba, code2]
    encodings: *all
  deep_gnn:
    datasets: [photo, computers, cs, physics]
    backbones: [gcn, jknet, gcnii, no-gnn]
    axes:
      depths: [2, 4, 8, 16, 32, 64, 128]
      tuning: &tuning # beside the paper's settings; each has a rate of its own, so that every arm has as many
        - {lr: 1.0e-3, residual: true} # only the GCN has that key
        - {lr: 3.0e-3, fusion_gain: 1}
        - {lr: 2.0e-3, dropout: 0.1, weight_decay: 0, fusion_gain: 0.125}
    group_size: 11
  as_released:
    datasets: [photo, computers, cs, physics]
    backbones: [gcn, jknet, gcnii]
    axes: {depths: [2, 8, 32, 128], tuning: *tuning}
    group_size: 10
  embeddings:
    datasets: [photo, cs]
    axes: {depths: [128]}
  pe_depth:
    datasets: [pattern, cluster, mnist, cifar10, molhiv]
    axes: {pe_layers: [1, 2, 3, 4, 5]}
    seeds: 4
  readout:
    datasets: [mnist, cifar10, molhiv, ppa, molpcba, code2]
  curvature:
    datasets: [pattern, cluster, mnist, molhiv, code2]
    axes: {curvatures: [0.001, 0.01, 0.1, 1, 2, 5, 10, learnable]}
  runtime:
    datasets: [pattern, cluster, mnist, cifar10, molhiv, ppa, molpcba, code2]
    seeds: 3
    group_size: 2
  scalability:
    axes:
      nodes: [100, 200, 300, 400, 500, 600, 700, 800, 900, 1000, 1100, 1200, 1300, 1400, 1500, 1600,
              2000, 4000]
      sparse_nodes: [8000, 16000, 32000]
    seeds: 5
    group_size: 64
  hierarchy:
    encodings: [none, lap, flat-lap-hgcn, 1]
    axes:
      depths: [3, 4, 5, 6, 7]
      branchings: [2, 3, 4, 5]
      rhos: [0, 0.05, 0.1, 0.25, 0.5, 1]
      few_labels: [false, true]
    group_size: 96
  hdse_benchmarks:
    datasets: [zinc, mnist, cifar10, pattern, cluster]
    backbones: [gt-full, sat, gps, grit]
    axes: {without: {sat: [mnist, cifar10]}}
    seeds: 5
  hdse_peptides:
    datasets: [peptides-func, peptides-struct]
    backbones: [gps]
    seeds: 5
  coarsening:
    datasets: [zinc]
    backbones: [sat, gps]
    axes: {two_levels: [newman, louvain]}
    seeds: 5
  hdse_large:
    datasets: [cora, squirrel, chameleon]
    backbones: [goat]
    group_size: 10
  attention:
    datasets: [zinc]
    backbones: [gps]
  combined:
    datasets: [zinc]
    backbones: [gps]
    seeds: 5
  theory:
    axes: {cases: 100000}
  generalisation:
    axes: {nodes: 2048}
    group_size: 10
  distortion:
    datasets: [disease, airports]
    axes: {tree: [5, 3], side: 20, dimensions: [2, 3, 4, 8, 16, 32], steps: 3000}
    group_size: 20
  expressivity:
    datasets: [brec]
    axes: {copies: 10, copies_as_numbered: 50}
