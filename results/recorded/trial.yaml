# A trial on ten real datasets. The paths are those of local copies, from the project's root.
scale: cpu
sources:
  bace: {path: ../shared/data/ogbg_molbace, task: binary}
  esol: {path: ../shared/data/ogbg_molesol, task: regression, metric: rmse}
  sider: {path: ../shared/data/moleculenet/sider.csv, task: multilabel, split: scaffold}
  clintox: {path: ../shared/data/moleculenet/clintox.csv, task: multilabel, split: scaffold}
  proteins: {path: ../shared/data/tu/PROTEINS.zip, task: classification}
  cora: {path: ../shared/data/shchur/cora.npz}
  photo: {path: ../shared/data/shchur/amazon_electronics_photo.npz}
  squirrel: {path: ../shared/data/heterophilous/squirrel_filtered.npz}
  chameleon: {path: ../shared/data/heterophilous/chameleon_filtered.npz}
  airports: {path: ../shared/data/airports}
datasets: [bace, esol, sider, clintox, proteins, cora, photo, squirrel, chameleon, airports]
studies: [trial]
trial: {candidates: 2, splits: 3}
seeds: 1
