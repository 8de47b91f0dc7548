#!/usr/bin/env bash
# Starts and stops a Spark cluster on 127.0.0.1: a master, two workers and a Spark Connect server.
set -euo pipefail

usage() {
	cat >&2 <<'USAGE'
usage: local-spark.sh start [--conf KEY=VALUE]...
       local-spark.sh stop

Spark comes from SPARK_HOME, or else from the pyspark that $PYSPARK_PYTHON or python3 imports.
"start" prints the two variables that name the server, so: eval "$(local-spark.sh start)"

  LOCAL_SPARK_DIR      logs, event logs and scratch files (default: ~/.cache/aqebench/local-spark)
  LOCAL_SPARK_CORES    cores of each worker (default: 1)
  LOCAL_SPARK_MEMORY   memory of each worker and of the driver (default: 2g)
  LOCAL_SPARK_PORT     port of Spark Connect (default: 15002)
  LOCAL_SPARK_UI_PORT  port of the web UI and REST API (default: 4040)
  LOCAL_SPARK_MASTER_PORT  port of the master (default: 7077)
USAGE
	exit 2
}

dir=${LOCAL_SPARK_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/aqebench/local-spark}
cores=${LOCAL_SPARK_CORES:-1}
memory=${LOCAL_SPARK_MEMORY:-2g}
port=${LOCAL_SPARK_PORT:-15002}
ui_port=${LOCAL_SPARK_UI_PORT:-4040}
master_port=${LOCAL_SPARK_MASTER_PORT:-7077}
host=127.0.0.1
daemons=(connect worker1 worker2 master) # in the order in which they stop

fail() {
	echo "local-spark.sh: $*" >&2
	exit 1
}

listening() { (exec 3<>"/dev/tcp/$host/$1") 2>/dev/null; }

# A process id can be reused after a crash or a restart, so the process must also be one of Spark's.
running() {
	[[ -f $dir/$1.pid && $(ps -ww -o args= -p "$(<"$dir/$1.pid")" 2>/dev/null) == *org.apache.spark.* ]]
}

launch() {
	local name=$1
	shift
	(cd "$dir" && exec nohup "$@" >"$name.log" 2>&1 </dev/null) &
	echo $! >"$dir/$name.pid"
}

# await NAME COMMAND... waits until COMMAND succeeds, for as long as the daemon lives.
await() {
	local name=$1 deadline=$((SECONDS + 300))
	shift
	until "$@"; do
		if ((SECONDS > deadline)) || ! kill -0 "$(<"$dir/$name.pid")" 2>/dev/null; then
			tail -n 20 "$dir/$name.log" >&2
			fail "the $name process did not start; see $dir/$name.log"
		fi
		sleep 0.5
	done
}

stop() {
	local name deadline
	for name in "${daemons[@]}"; do
		deadline=$((SECONDS + 30))
		if running "$name"; then kill "$(<"$dir/$name.pid")"; fi
		while running "$name"; do
			if ((SECONDS > deadline)); then kill -9 "$(<"$dir/$name.pid")"; fi
			sleep 0.2
		done
		rm -f "$dir/$name.pid"
	done
	rm -rf "$dir/scratch"
}

start() {
	local name busy
	for name in "${daemons[@]}"; do
		if running "$name"; then fail "a cluster is already running from $dir; stop it first"; fi
	done
	for busy in "$port" "$ui_port" "$master_port"; do
		if listening "$busy"; then fail "port $busy is in use"; fi
	done
	if [[ -z ${SPARK_HOME:-} ]]; then
		SPARK_HOME=$("${PYSPARK_PYTHON:-python3}" -c 'import pyspark; print(pyspark.__path__[0])' 2>/dev/null) ||
			fail "no Spark found: set SPARK_HOME, or run: pip install pyspark==4.1.2"
	fi
	[[ -x $SPARK_HOME/bin/spark-class ]] || fail "SPARK_HOME=$SPARK_HOME has no bin/spark-class"

	mkdir -p "$dir/events" "$dir/scratch"
	dir=$(cd "$dir" && pwd)
	export SPARK_HOME SPARK_LOCAL_IP=$host SPARK_LOCAL_DIRS=$dir/scratch
	# Workers look for a source build's folders unless they are told the Scala version.
	export SPARK_SCALA_VERSION=${SPARK_SCALA_VERSION:-2.13}
	# This would override the Connect server's --driver-memory.
	unset SPARK_DAEMON_MEMORY
	# Nothing is left running if the start fails or is interrupted.
	trap stop EXIT

	local master=spark://$host:$master_port
	SPARK_MASTER_OPTS=-Dspark.master.rest.enabled=false launch master \
		"$SPARK_HOME/bin/spark-class" org.apache.spark.deploy.master.Master --host $host --port "$master_port" --webui-port 0
	await master listening "$master_port"
	for name in worker1 worker2; do
		launch $name "$SPARK_HOME/bin/spark-class" org.apache.spark.deploy.worker.Worker --host $host --webui-port 0 \
			--cores "$cores" --memory "$memory" --work-dir "$dir/scratch/$name" "$master"
	done
	launch connect "$SPARK_HOME/bin/spark-submit" --class org.apache.spark.sql.connect.service.SparkConnectServer \
		--name aqebench --master "$master" --driver-memory "$memory" --executor-memory "$memory" \
		--conf spark.driver.host=$host \
		--conf spark.connect.grpc.binding.address=$host --conf spark.connect.grpc.binding.port="$port" \
		--conf spark.ui.port="$ui_port" \
		--conf spark.cores.max=$((2 * cores)) --conf spark.scheduler.minRegisteredResourcesRatio=1 \
		--conf spark.scheduler.maxRegisteredResourcesWaitingTime=120s \
		--conf spark.eventLog.enabled=true --conf spark.eventLog.dir="$dir/events" \
		"$@" spark-internal
	await connect listening "$port"

	trap - EXIT
	echo "Spark is up; its logs and event logs are in $dir" >&2
	echo "export AQEBENCH_SPARK_REMOTE=sc://$host:$port AQEBENCH_SPARK_UI=http://$host:$ui_port"
}

case ${1:-} in
start) shift && start "$@" ;;
stop) stop ;;
*) usage ;;
esac
