#!/usr/bin/env bash
# Starts a private Slurm cluster of two nodes on loopback, runs cluster/millpond.sbatch on it, kills
# and requeues one task in mid-render, and compares the files with those of one machine.
# Usage: slurm.sh MILLPOND
set -euo pipefail
export MILLPOND=$1 PATH=$PATH:/usr/sbin
repository=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
daemons=()
finish() {
    status=$?
    [ "$status" = 0 ] || tail -n 15 "$work"/*.log "$work"/cluster/*.log >&2 || true
    scancel --name=millpond 2>/dev/null || true
    kill "${daemons[@]}" 2>/dev/null || true
    wait
    rm -rf "$work"
}
trap finish EXIT
until_true() {
    for _ in $(seq 1200); do eval "$1" && return; sleep 0.1; done
    echo "gave up waiting for: $1" >&2
    return 1
}

chmod 755 "$work"
cd "$work"
port=$((20000 + $$ % 3000 * 4))
export SLURM_CONF=$work/slurm.conf
cat > slurm.conf <<CONF
ClusterName=millpond
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=$port
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$work/munge.socket,cred_expire=5
StateSaveLocation=$work
SlurmdSpoolDir=$work/spool-%n
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd-%n.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SlurmdParameters=config_overrides
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SchedulerParameters=batch_sched_delay=0,sched_interval=1
NodeName=n1 NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=$((port + 1))
NodeName=n2 NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 Port=$((port + 2))
PartitionName=all Nodes=n1,n2 Default=YES State=UP
CONF
(umask 077 && head -c 128 /dev/urandom > munge.key)
munged --foreground --force --key-file=munge.key --socket="$work/munge.socket" --pid-file=munge.pid --seed-file=munge.seed &> munged.log &
daemons+=($!)
until_true '[ -S munge.socket ]'
slurmctld -D &> slurmctld.log &
daemons+=($!)
for node in n1 n2; do
    mkdir "spool-$node"
    slurmd -D -N "$node" &> "$node.log" &
    daemons+=($!)
done
until_true '[ "$(sinfo -h -N -t idle 2>/dev/null | wc -l)" = 2 ]'

for place in alone cluster; do
    mkdir "$place"
    cp "$repository/scenes/pictures/lilies.jpg" "$repository/scenes/pictures/koi.png" "$place"
    cat > "$place/plan.toml" <<PLAN
[[job]]
background = ["lilies.jpg", "koi.png"]
size = ["480x270", "200x440"]
seed = [1, 2, 3]
format = ["mp4", "gif"]
set = { duration = 3, "water.half_life" = 0.3 }
output = "out/{background}-{size}-{seed}.{format}"
PLAN
done
"$MILLPOND" batch alone/plan.toml --quiet

cd cluster
job=$(sbatch --parsable --array=1-3 "$repository/cluster/millpond.sbatch" plan.toml)
until_true "grep -qs '^out/' millpond-${job}_1.log"
scontrol requeue "${job}_1"
until_true "[ \"\$(squeue -h -r -j ${job}_1 -o %T)\" = PENDING ]"
scontrol update "JobId=${job}_1" StartTime=now
until_true '[ -z "$(squeue -h)" ]'

grep -q 'REQUEUE' "millpond-${job}_1.log"
grep -Eq 'jobs: [1-9][0-9]* rendered, [1-9][0-9]* up to date, 0 failed' "millpond-${job}_1.log"
diff -r --exclude=.millpond --exclude=index.html out ../alone/out
echo "the cluster's files are the same" >&2
