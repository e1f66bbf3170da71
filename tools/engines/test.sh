#!/bin/sh
# Runs the database tests against each engine named after $1, the folder for downloads. An engine
# is installed if need be, listens on loopback only, and is stopped again.
set -eu
cache=$1
shift
scratch=$(mktemp -d)

# PostgreSQL does not run as root.
as_owner() {
  if [ "$(id -u)" -eq 0 ]; then (cd / && runuser -u postgres -- "$@"); else "$@"; fi
}

stop_postgres() {
  if [ -f "$scratch/postgres/postmaster.pid" ]; then
    as_owner "$programs/pg_ctl" --silent --pgdata "$scratch/postgres" --mode immediate stop
  fi
}
trap 'stop_postgres; rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM

# Installs Debian's package $1.
provide() {
  if ! command -v apt-get >/dev/null; then
    echo "Install $1, and try again." >&2
    exit 1
  fi
  sudo=$([ "$(id -u)" -eq 0 ] || echo sudo)
  $sudo apt-get update -qq
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$1"
}

find_postgres() {
  initdb=$(command -v initdb || find /usr/lib/postgresql -name initdb 2>/dev/null | sort -V | tail -1)
  programs=$(dirname "$initdb")
  [ -n "$initdb" ]
}

start_postgres() {
  find_postgres || { provide postgresql && find_postgres; }
  Rscript -e 'library(RPostgreSQL)' 2>/dev/null || provide r-cran-rpostgresql
  PGPORT=${CLOSEDFORM_PORT:-54329} PGPASSWORD=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
  export PGPORT PGPASSWORD
  echo "$PGPASSWORD" >"$scratch/password"
  [ "$(id -u)" -ne 0 ] || chown -R postgres "$scratch"
  as_owner "$programs/initdb" --pgdata "$scratch/postgres" --username closedform --no-sync \
    --auth scram-sha-256 --pwfile "$scratch/password" --encoding UTF8 --locale C >/dev/null
  as_owner "$programs/pg_ctl" --silent --pgdata "$scratch/postgres" --log "$scratch/log" --wait \
    -o "-c listen_addresses=127.0.0.1 -c unix_socket_directories= -c fsync=off -p $PGPORT" start
}

# pyspark holds the whole of Spark, but for the file from which sparklyr reads its version.
prepare_spark() {
  version=3.5.10
  command -v java >/dev/null || provide default-jre-headless
  export SPARK_HOME="$cache/spark/pyspark" SPARK_LOCAL_IP=127.0.0.1
  if [ ! -d "$cache/spark/pyspark-$version.dist-info" ]; then
    python3 -m pip --version >/dev/null 2>&1 || provide python3-pip
    python3 -m pip install --quiet --no-deps --upgrade --target "$cache/spark" "pyspark==$version"
  fi
  echo "Spark $version built for Hadoop 3" >"$SPARK_HOME/RELEASE"
}

for engine; do
  case $engine in
    postgres) start_postgres ;;
    spark) prepare_spark ;;
  esac
  NOT_CRAN=true Rscript tools/engines/test.R "$engine" "$scratch"
  stop_postgres
done
