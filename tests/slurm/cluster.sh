#!/usr/bin/env bash
# Run a command beside a one-node Slurm that only it can reach: cluster.sh FOLDER COMMAND...
# It needs root, and Debian's slurm-wlm, munge and iproute2.
set -euo pipefail

if [ $$ != 1 ]; then
    # Its own network has nothing but loopback, and the daemons end with its process 1.
    exec unshare --net --mount --pid --fork --kill-child --mount-proc "$0" "$@"
fi

home=$1
shift
mkdir -p "$home"/{etc,state,spool}
cat > "$home/etc/slurm.conf" <<END
ClusterName=optscape
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$home/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
SlurmctldLogFile=$home/slurmctld.log
SlurmdLogFile=$home/slurmd.log
JobCompType=jobcomp/filetxt
JobCompLoc=$home/jobs.log
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000
PartitionName=main Nodes=localhost Default=YES State=UP
END
echo CgroupPlugin=cgroup/v1 > "$home/etc/cgroup.conf"

ip link set lo up
ip address add 127.0.0.2/8 dev lo    # Without a second address, looking up localhost fails.
mount --bind "$home/etc" /etc/slurm  # Snakemake's plugin drops SLURM_CONF.
mungekey --create --keyfile "$home/munge.key"
munged --force --key-file "$home/munge.key" --socket "$home/munge.socket" \
    --pid-file "$home/munge.pid" --log-file "$home/munge.log" --seed-file "$home/munge.seed"
slurmctld
slurmd -N localhost
timeout 60 bash -c 'until sinfo --noheader --format %t | grep -qx idle; do sleep 0.5; done'
timeout --kill-after 10 900 "$@"
