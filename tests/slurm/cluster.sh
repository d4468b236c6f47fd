#!/usr/bin/env bash
# cluster.sh DIR: a one-node SLURM on loopback, until this script is ended.
# Clients need SLURM_CONF=DIR/slurm.conf, and DIR/bin first in PATH.
# Run as root, with Debian's slurmctld, slurmd, slurm-client and munge installed.
set -euo pipefail
mkdir -p "$1"/{state,spool,bin}
dir=$(realpath "$1")
node=$(hostname -s)
# SLURM listens on the address of the host's name.
if ! getent ahostsv4 "$(hostname)" | grep -q '^127\.'; then
    echo "$(hostname) does not resolve to a loopback address, so the cluster would be open to the network." >&2
    exit 1
fi

cat >"$dir/slurm.conf" <<CONF
ClusterName=test
SlurmctldHost=$node
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$dir/munge.socket
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
MinJobAge=3600
NodeName=$node CPUs=8 RealMemory=64000
PartitionName=main Nodes=ALL Default=YES State=UP
CONF
(umask 077 && head -c 64 /dev/urandom >"$dir/munge.key")

# Snakemake's job step drops SLURM_CONF before it calls srun.
printf '#!/usr/bin/env bash\nSLURM_CONF=%q exec %q "$@"\n' "$dir/slurm.conf" "$(command -v srun)" >"$dir/bin/srun"
chmod +x "$dir/bin/srun"

export SLURM_CONF=$dir/slurm.conf
trap 'kill $(jobs -p); wait' EXIT
munged --foreground --force --key-file "$dir/munge.key" --socket "$dir/munge.socket" \
    --pid-file "$dir/munge.pid" --seed-file "$dir/munge.seed" &
until [ -S "$dir/munge.socket" ]; do sleep 0.1; done
slurmctld -D &
slurmd -D &
wait
