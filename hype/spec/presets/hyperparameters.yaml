# Rules in the form of `overrides`, applied from top to bottom. A stand-in shares its benchmark's rules, and a
# dataset that no rule names gets the first rule of its backbone. Each scale's own rules come after these.

- {origin: own, standardise: true, canonical: true}
- {origin: own, family: network, task: [classes, binary], standardise: false} # it would inflate rare words
- {dataset: nci, standardise: true}

# HyPE-GT: the paper's Tables 8 to 15, completed from the settings released with it.
- {backbone: gt, layer_type: G, epochs: 1000}
- {backbone: gt, dataset: [pattern, pattern-gen, cluster, cluster-gen], layer_type: N, layers: 10, heads: 8,
   width: 80, pe_dim: 6, pe_layers: 1, lr: 5.0e-4, min_lr: 1.0e-6}
- {backbone: gt, dataset: [pattern, pattern-gen], batch_size: 26}
- {backbone: gt, dataset: [pattern, pattern-gen], unit_positions: false} # ours, chosen on validation
- {backbone: gt, dataset: [pattern, pattern-gen], initial: rw, pe_dim: 2, lr: 3.0e-4}
- {backbone: gt, dataset: [cluster, cluster-gen], initial: rw, pe_dim: 16, pe_layers: 2, lr: 3.0e-4}
- {backbone: gt, dataset: [mnist, digits, cifar10], layer_type: U, heads: 8, width: 80, batch_size: 128}
- {backbone: gt, dataset: [mnist, digits], pe_dim: 6, readout: sum}
- {backbone: gt, dataset: cifar10, pe_dim: 16}
- {backbone: gt, dataset: molhiv, layers: 10, pe_dim: 32, dropout: 0.01, readout: max, batch_size: 64,
   lr: 1.0e-4, patience: 20}
- {backbone: gt, dataset: ppa, layer_type: U, layers: 2, heads: 2, width: 16, readout: sum, batch_size: 16,
   lr: 3.0e-4, patience: 15, min_lr: 1.0e-6}
- {backbone: gt, dataset: molpcba, layers: 5, width: 304, pe_dim: 32, dropout: 0.2, batch_size: 512,
   accumulate: 2, lr: 5.0e-4, patience: 20, monitor: metric}
- {backbone: gt, dataset: code2, width: 256, pe_layers: 1, dropout: 0.2, head: plain, lr: 1.0e-4, patience: 20,
   monitor: metric}
- {backbone: gt, dataset: [zinc, nci], pe_dim: 16, readout: sum, batch_size: 128}

# The synthetic studies and the timings, for which the paper gives few settings.
- {backbone: gt, family: [synthetic, network], layer_type: N, layers: 2, lr: 5.0e-3, schedule: constant,
   epochs: 200}
- {study: scalability, epochs: 25, pe_dim: 32}
- {study: runtime, epochs: 4}

# On one graph with few labels, batch norm overfits (docs/method.md).
- {backbone: gt, family: network, norm: layer}
- {study: hierarchy, norm: layer}

# Deep GNNs: the paper's Table 16.
- {backbone: &deep [gcn, jknet, gcnii, gcn-released, jknet-released, gcnii-released, no-gnn],
   head: plain, dropout: 0.5, lr: 0.01, weight_decay: 5.0e-4, schedule: constant, epochs: 500}
- {backbone: *deep, initial: lap, pe_dim: 128}
# Tuned once on Photo's validation split, HyPE and its flat twins alike (docs/method.md).
- {backbone: *deep, fusion_gain: 0.5}
- {backbone: *deep, encoding: [flat-lap-hgcn, flat-lap-hnn, flat-rw-hgcn, flat-rw-hnn],
   fusion_gain: 0.25}
- {backbone: *deep, dataset: [cs, physics], dropout: 0.2}
- {encoding: &released [released-1, released-2, released-3, released-4, released-5, released-6, released-7,
   released-8], pe_dropout: 0.5}
- {encoding: *released, dataset: [cs, physics], pe_dropout: 0.2}
- {encoding: *released, backbone: gcn-released, fuse: each}

# Baselines (docs/baselines.md). The deep GNNs get the same in a trial, and keep Table 16 in the paper's studies.
- &baseline {backbone: [gin, gatedgcn, mlp], norm: batch, residual: true, feed_forward: true, edge_features: true,
   fuse: first, fusion_gain: 1.0, dropout: 0.1, head: plain, head_layers: 2, optimizer: adamw, lr: 2.0e-3,
   weight_decay: 1.0e-5, schedule: cosine, warmup: 5, epochs: 100, pe_dim: 16}
- &baseline-on-one-graph {backbone: [gin, gatedgcn, mlp], family: [network, synthetic], norm: layer, dropout: 0.4,
   feed_forward: false, root_weight: true, head_layers: 1, lr: 5.0e-3, weight_decay: 5.0e-4, epochs: 300}
- {<<: *baseline, study: trial, backbone: [gcn, jknet, gcnii]}
- {<<: *baseline-on-one-graph, study: trial, backbone: [gcn, jknet, gcnii]}

# HDSE: the settings released with it, and those of GRIT's own authors.
- {backbone: [gt-full, sat, gps, grit], optimizer: adamw, weight_decay: 1.0e-5, bias_dropout: 0.1}
- {molecules: true, coarsening: newman}

- {backbone: [gt-full, sat], layers: 6, heads: 8, structure: rw, dropout: 0.2, attention_dropout: 0.2,
   head: plain, head_layers: 2, schedule: inverse-sqrt, warmup: 5000, coarsening: metis}
- {backbone: [gt-full, sat], origin: own, schedule: cosine, warmup: 5} # small data never ends that warm-up
- {backbone: [gt-full, sat], dataset: [zinc, nci], batch_size: 128, epochs: 2000}
- {backbone: gt-full, dataset: [zinc, nci], coarsening: newman}
- {backbone: sat, dataset: [zinc, nci], extractor: subgraph, towers: 4, coarsening: loukas}
- {backbone: gt-full, dataset: [mnist, digits, cifar10], structure: lap, structure_dim: 8, batch_size: 16}
- {backbone: gt-full, dataset: mnist, node_columns: 1}
- {backbone: gt-full, dataset: cifar10, node_columns: 3}
- {backbone: [gt-full, sat], dataset: [pattern, pattern-gen], structure_dim: 7, lr: 3.0e-4,
   weight_decay: 1.0e-4, epochs: 200}
- {backbone: sat, dataset: [pattern, pattern-gen], dropout: 0.3, attention_dropout: 0.3}
- {backbone: [gt-full, sat], dataset: [cluster, cluster-gen], layers: 16, width: 48, bias_width: 48,
   structure_dim: 3, lr: 1.0e-4, weight_decay: 1.0e-4, epochs: 300, dropout: 0.4, attention_dropout: 0.4}
- {backbone: sat, dataset: [cluster, cluster-gen], towers: 4, lr: 3.0e-4, epochs: 200}

- {backbone: [gps, grit], schedule: cosine, warmup: 5, clip: 1, attention_dropout: 0.5}
- {backbone: gps, structure: rwse, structure_width: 28}
- {backbone: [gps, grit], dataset: [zinc, nci], layers: 10, epochs: 2000, warmup: 50, readout: sum}
- {backbone: [gps, grit], dataset: [mnist, digits, cifar10], layers: 3, width: 52, bias_width: 52,
   batch_size: 16, epochs: 200, head: normalised, head_layers: 3}
- {backbone: [gps, grit], dataset: cifar10, head_layers: 2}
- {backbone: [gps, grit], dataset: [pattern, pattern-gen, cluster, cluster-gen], head: normalised, head_layers: 3}
- {backbone: [gps, grit], dataset: [cluster, cluster-gen], layers: 16, width: 48, bias_width: 48, heads: 8,
   batch_size: 16}
- {backbone: [gps, grit], family: peptides, width: 96, bias_width: 16, batch_size: 16, lr: 3.0e-4,
   weight_decay: 0, epochs: 200, warmup: 10, head: normalised}

- {backbone: gps, dataset: [mnist, digits, cifar10, pattern, pattern-gen, cluster, cluster-gen], local: gatedgcn,
   structure: eslap, structure_dim: 10, dropout: 0.1}
- {backbone: gps, dataset: [mnist, digits, cifar10], structure_dim: 8}
- {backbone: gps, dataset: [mnist, digits], epochs: 100}
- {backbone: gps, dataset: [pattern, pattern-gen], layers: 6}
- {backbone: gps, family: peptides, local: gatedgcn, structure: lappe, structure_dim: 10, structure_width: 16}
- {backbone: gps, dataset: peptides-struct, batch_size: 128}

- {backbone: grit, dataset: [zinc, nci, pattern, pattern-gen], layers: 10, heads: 8, structure_dim: 21,
   attention_dropout: 0.2}
- {backbone: grit, dataset: [mnist, digits, cifar10], structure_dim: 18}
- {backbone: grit, dataset: [pattern, pattern-gen], lr: 5.0e-4}
- {backbone: grit, dataset: [cluster, cluster-gen], structure_dim: 32, dropout: 0.01}
- {backbone: grit, dataset: peptides-func, structure_dim: 17}
- {backbone: grit, dataset: peptides-struct, heads: 8, structure_dim: 24, dropout: 0.05, attention_dropout: 0.2,
   head_layers: 2}

# HDSE on one large graph: the paper's sizes, and the training released with it.
- {backbone: goat, layers: 1, width: 128, dropout: 0.5, attention_dropout: 0.5, head: plain, lr: 0.01,
   weight_decay: 5.0e-4, schedule: constant, epochs: 500}
- {backbone: goat, dataset: cora, clusters: 32}
- {backbone: goat, dataset: [squirrel, chameleon], layers: 3, heads: 1}
- {backbone: goat, dataset: chameleon, clusters: 32, weight_decay: 1.0e-3}

# No coarsening is known for GRIT, so it takes GraphGPS's.
- {backbone: [gps, grit], dataset: [mnist, digits, peptides-struct], coarsening: metis, parts: 10}
- {backbone: [gps, grit], dataset: [pattern, pattern-gen], coarsening: loukas}

# The slides give no settings for their claim on generalisation.
- {study: generalisation, width: 32, heads: 2, bias_width: 16, dropout: 0, attention_dropout: 0, lr: 0.01,
   bias_dropout: 0, schedule: cosine, warmup: 1, epochs: 400}
