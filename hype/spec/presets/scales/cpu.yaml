# The main comparisons on real data, in about thirty core-hours. Within a comparison, all arms have one schedule.
seeds: 3
group_size: 3
minutes: 180
data:
  nci: {graphs: 2000}
studies:
  benchmarks:
    datasets: [pattern-gen, cluster-gen]
    encodings: &main [lap, flat-lap-hgcn, 1]
    seeds: 1
    group_size: 1
  floor: {datasets: [pattern-gen, cluster-gen], seeds: 1}
  ogb:
    datasets: [molhiv, nci]
    narrowed: {molhiv: {encodings: *main, seeds: 1}}
    group_size: 2
  deep_gnn:
    datasets: [photo]
    axes: {depths: [2, 8, 32], deeper: {gcn: [128]}, tuning: &tuning [{lr: 1.0e-3, residual: true}]}
  as_released: {datasets: [photo], axes: {depths: [2, 8, 32], tuning: *tuning}}
  embeddings: {datasets: [photo]}
  pe_depth: {datasets: [nci]}
  readout: {datasets: [nci]}
  curvature: {datasets: [nci]}
  runtime: {datasets: [molhiv, zinc]}
  scalability: {axes: {nodes: [250, 500, 1000, 2000, 4000], sparse_nodes: [8000, 16000]}, group_size: 64}
  hierarchy:
    axes: {depths: [3, 4, 5, 6, 7], branchings: [2, 3, 4, 5], rhos: [0, 0.25, 1], few_labels: [true]}
    group_size: 80
  hdse_benchmarks: {datasets: [zinc], backbones: [gps], seeds: 1, group_size: 1}
  hdse_peptides: {datasets: [peptides-func], seeds: 1, group_size: 1}
  coarsening: {datasets: [nci], axes: {two_levels: [newman]}}
  hdse_large: {datasets: [cora, squirrel, chameleon], seeds: 10, group_size: 10}
  attention: {datasets: [zinc], group_size: 1}
  combined: {datasets: [nci]}
  theory: {axes: {cases: 10000}}
  generalisation: {axes: {nodes: 1024}, group_size: 18}
  distortion:
    datasets: [disease, airports]
    axes: {tree: [5, 3], side: 20, dimensions: [2, 4, 16], steps: 600}
    group_size: 18
  expressivity: {datasets: [brec], axes: {copies: 1, copies_as_numbered: 5}}
rules:
  # Any other data gets a short schedule. molhiv, Photo and GOAT's graphs keep the papers'.
  - {backbone: [gt, gt-full, sat, gps, grit], schedule: cosine, warmup: 2, epochs: 30}
  - {backbone: gt, dataset: molhiv, schedule: plateau, epochs: 1000}
  - {backbone: gt, dataset: pattern-gen, epochs: 40}
  - {backbone: gt, dataset: cluster-gen, epochs: 60}
  - {backbone: gps, dataset: zinc, warmup: 10, epochs: 200}
  - {backbone: gps, dataset: peptides-func, warmup: 3, epochs: 60}
  - {backbone: gt, dataset: [zinc, nci], width: 32, lr: 2.0e-3, epochs: 40}
  - {backbone: [gt-full, sat, gps, grit], dataset: nci, layers: 2, extractor: subtree, batch_size: 32, epochs: 10}
  - {backbone: gt, family: [network, synthetic], schedule: constant, epochs: 100}
  - &baseline {backbone: [gin, gatedgcn, mlp], family: [benchmarks, ogb, peptides], warmup: 2, epochs: 30}
  - {<<: *baseline, study: trial, backbone: [gcn, jknet, gcnii]}
  - {backbone: [gin, gatedgcn, mlp], family: [network, synthetic], epochs: 200}
  - {study: trial, backbone: [gcn, jknet, gcnii, goat], family: [network, synthetic], epochs: 200}
  - {study: trial, backbone: [gt, gps], family: [benchmarks, ogb, peptides], schedule: cosine, warmup: 2, epochs: 30}
  - {study: scalability, epochs: 25}
  - {study: runtime, epochs: 3}
  - {study: generalisation, epochs: 150}
