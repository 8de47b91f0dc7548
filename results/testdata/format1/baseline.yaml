# What the exact gate expects. Written by aqebench compare --accept.
format: 1
suite: sample
engine: local
cases:
  - case: hot/aqe=on
    rows: 1
    digest: 6b5c6f87ee2a777a
    sql: e83958bc
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 1k, spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 1k, spark.sql.autoBroadcastJoinThreshold: "-1", spark.sql.shuffle.partitions: "4"}
    outcomes:
      - initial: 1721b018
        text: 3b405b6b
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin skew=true Inner
                  Sort
                    AQEShuffleRead coalesced and skewed
                      Exchange hashpartitioning 4
                        Scan
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 4
                        Scan
        rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 4, partitions: 1, reads: 1, bytes: 240, largest: 240, largest_read: 240}
          - {id: 0, kind: shuffle, tasks: 2, partitions: 4, reads: 4, bytes: 44446, largest: 44386, largest_read: 22193, rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]}
          - {id: 1, kind: shuffle, tasks: 1, partitions: 4, reads: 4, bytes: 1029, largest: 276, largest_read: 502, rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]}
          - {subquery: 1, id: 1, kind: result, tasks: 1}
          - {subquery: 1, id: 0, kind: shuffle, tasks: 4, partitions: 1, reads: 1, bytes: 240, largest: 240, largest_read: 240}
