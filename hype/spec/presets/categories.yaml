# The category that follow-up studies use: the paper's winner, or that of the benchmark a stand-in mimics.
# For a network it is the winner with the 128-layer GCN. Any other dataset gets category 1.
mnist: 8
digits: 8
cifar10: 7
ppa: 6
molpcba: 7
code2: 5
photo: 3
digits-knn: 3
computers: 3
cs: 3
physics: 2
