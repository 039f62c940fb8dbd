#!/usr/bin/env bash
# One shard of a sweep for each task of a Slurm job array. The output folder must be one that all
# the nodes share; the last task to finish writes the results there. Submit it again to resume.
#
#   sbatch --array=1-16 scripts/sweep.slurm trace.yaml --grids accumulator_width -o widths
#
# Set MXTC if the command is not on the PATH.
#SBATCH --job-name=mxtc-sweep
#SBATCH --array=1-8
#SBATCH --output=mxtc-sweep-%A_%a.log
set -euo pipefail
shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))
exec "${MXTC:-mxtc}" sweep "$@" --shard "$shard/$SLURM_ARRAY_TASK_COUNT" \
  --threads "${SLURM_CPUS_PER_TASK:-1}"
