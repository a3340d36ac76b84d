#!/usr/bin/env bash
# Renders a batch plan as a Slurm job array, one shard for each task:
#
#     sbatch --array=1-8 --cpus-per-task=4 millpond.sbatch plan.toml
#
# The plan, its pictures and its outputs must be on a disk that all nodes share. A task that is
# killed and requeued carries on where it was. Set MILLPOND if the program is not on the PATH.
# To run some tasks again, name the first run's count: SHARDS=8 sbatch --array=3,5 ...
#
#SBATCH --job-name=millpond
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --output=millpond-%A_%a.log
set -euo pipefail

plan=${1:?name the plan, like: sbatch --array=1-8 millpond.sbatch plan.toml}
task=${SLURM_ARRAY_TASK_ID:?submit this with --array=1-N}
shards=${SHARDS:-$SLURM_ARRAY_TASK_MAX}
if [ "$SLURM_ARRAY_TASK_MIN" -lt 1 ] || { [ -z "${SHARDS:-}" ] && [ "$shards" != "$SLURM_ARRAY_TASK_COUNT" ]; }; then
    echo "shards count from 1: use --array=1-N, or set SHARDS=N to run only some of them" >&2
    exit 2
fi
exec "${MILLPOND:-millpond}" batch --shard "$task/$shards" --threads "${SLURM_CPUS_PER_TASK:-1}" -- "$plan"
