# What the exact gate expects. Written by aqebench compare --accept.
format: 1
suite: standard
engine: local
cases:
  - case: q01/aqe=on
    rows: 4
    digest: 68e11d09e56dc562
    sql: dd242802
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: e6399ccf
        text: 162c88d6
        shape: |-
          Sort
            AQEShuffleRead coalesced
              Exchange rangepartitioning 200
                Aggregate
                  AQEShuffleRead coalesced
                    Exchange hashpartitioning 200
                      Aggregate
                        Scan
        rules: [CoalesceShufflePartitions]
        stages:
          - {id: 2, kind: result, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 2, partitions: 4, reads: 1, bytes: 828, largest: 207, largest_read: 828, rules: [CoalesceShufflePartitions]}
          - {id: 0, kind: shuffle, tasks: 4, partitions: 200, reads: 1, bytes: 2736, largest: 684, largest_read: 2736, rules: [CoalesceShufflePartitions]}
  - case: q01/aqe=off
    rows: 4
    digest: 68e11d09e56dc562
    sql: dd242802
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: e6399ccf
        text: ca778a38
        shape: |-
          Sort
            Exchange rangepartitioning 200
              Aggregate
                Exchange hashpartitioning 200
                  Aggregate
                    Scan
        stages:
          - {id: 2, kind: result, tasks: 4}
          - {id: 1, kind: shuffle, tasks: 400, partitions: 4, reads: 4, bytes: 870, largest: 228, largest_read: 228}
          - {id: 0, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 2736, largest: 684, largest_read: 684}
  - case: q02/aqe=on
    rows: 17
    digest: 1d2f18aacc2b7d2f
    sql: a8b021c5
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: b943ad04
        text: 9a07beec
        shape: |-
          TakeOrderedAndProject
            BroadcastHashJoin Inner BuildRight
              BroadcastHashJoin Inner BuildRight
                BroadcastHashJoin Inner BuildRight
                  BroadcastHashJoin Inner BuildLeft
                    BroadcastExchange
                      AQEShuffleRead local
                        Exchange hashpartitioning 200
                          BroadcastHashJoin Inner BuildLeft
                            BroadcastExchange
                              Scan
                            Scan
                    Aggregate
                      AQEShuffleRead coalesced
                        Exchange hashpartitioning 200
                          Aggregate
                            BroadcastHashJoin Inner BuildRight
                              BroadcastHashJoin Inner BuildRight
                                BroadcastHashJoin Inner BuildRight
                                  Scan
                                  BroadcastExchange
                                    Scan
                                BroadcastExchange
                                  Scan
                              BroadcastExchange
                                Scan
                  BroadcastExchange
                    Scan
                BroadcastExchange
                  Scan
              ReusedExchange
        rules: [ReuseExchange, CoalesceShufflePartitions, OptimizeShuffleWithLocalRead, SwitchToBroadcast]
        stages:
          - {id: 11, kind: result, tasks: 1}
          - {id: 10, kind: broadcast, tasks: 1}
          - {id: 8, kind: shuffle, tasks: 4, partitions: 200, reads: 1, bytes: 11561, largest: 189, largest_read: 11561, rules: [CoalesceShufflePartitions, OptimizeShuffleWithLocalRead, SwitchToBroadcast]}
          - {id: 0, kind: broadcast, tasks: 2}
          - {id: 9, kind: shuffle, tasks: 4, partitions: 200, reads: 1, bytes: 99271, largest: 789, largest_read: 99271, rules: [CoalesceShufflePartitions]}
          - {id: 1, kind: broadcast, tasks: 1}
          - {id: 2, kind: broadcast, tasks: 1}
          - {id: 3, kind: broadcast, tasks: 1, rules: [ReuseExchange]}
          - {id: 4, kind: broadcast, tasks: 1}
          - {id: 5, kind: broadcast, tasks: 1}
          - {id: 7, kind: broadcast, tasks: 0, rules: [ReuseExchange]}
  - case: q02/aqe=off
    rows: 17
    digest: 1d2f18aacc2b7d2f
    sql: a8b021c5
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 439db5f0
        text: 9dc20496
        shape: |-
          TakeOrderedAndProject
            BroadcastHashJoin Inner BuildRight
              BroadcastHashJoin Inner BuildRight
                BroadcastHashJoin Inner BuildRight
                  SortMergeJoin Inner
                    Sort
                      Exchange hashpartitioning 200
                        BroadcastHashJoin Inner BuildLeft
                          BroadcastExchange
                            Scan
                          Scan
                    Sort
                      Exchange hashpartitioning 200
                        Aggregate
                          Exchange hashpartitioning 200
                            Aggregate
                              BroadcastHashJoin Inner BuildRight
                                BroadcastHashJoin Inner BuildRight
                                  BroadcastHashJoin Inner BuildRight
                                    Scan
                                    BroadcastExchange
                                      Scan
                                  BroadcastExchange
                                    Scan
                                BroadcastExchange
                                  Scan
                  BroadcastExchange
                    Scan
                BroadcastExchange
                  Scan
              ReusedExchange
        rules: [ReuseExchange]
        stages:
          - {id: 11, kind: result, tasks: 201}
          - {id: 8, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 11561, largest: 189, largest_read: 189}
          - {id: 0, kind: broadcast, tasks: 2}
          - {id: 10, kind: shuffle, tasks: 200, partitions: 200, reads: 200, bytes: 391382, largest: 3078, largest_read: 3078}
          - {id: 9, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 99271, largest: 789, largest_read: 789}
          - {id: 1, kind: broadcast, tasks: 1}
          - {id: 2, kind: broadcast, tasks: 1}
          - {id: 3, kind: broadcast, tasks: 1, rules: [ReuseExchange]}
          - {id: 4, kind: broadcast, tasks: 1}
          - {id: 5, kind: broadcast, tasks: 1}
          - {id: 7, kind: broadcast, tasks: 0, rules: [ReuseExchange]}
  - case: q03/aqe=on
    rows: 10
    digest: 6992d26b88e6eec0
    sql: 515d5fb9
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: "227451e8"
        text: ba18c92a
        shape: |-
          TakeOrderedAndProject
            Aggregate
              Aggregate
                BroadcastHashJoin Inner BuildLeft
                  BroadcastExchange
                    AQEShuffleRead local
                      Exchange hashpartitioning 200
                        BroadcastHashJoin Inner BuildLeft
                          BroadcastExchange
                            Scan
                          Scan
                  AQEShuffleRead coalesced
                    Exchange hashpartitioning 200
                      Scan
        rules: [CoalesceShufflePartitions, OptimizeShuffleWithLocalRead, SwitchToBroadcast]
        stages:
          - {id: 4, kind: result, tasks: 5}
          - {id: 3, kind: broadcast, tasks: 2}
          - {id: 2, kind: shuffle, tasks: 4, partitions: 200, reads: 2, bytes: 108787, largest: 717, largest_read: 108787, rules: [CoalesceShufflePartitions, OptimizeShuffleWithLocalRead, SwitchToBroadcast]}
          - {id: 0, kind: broadcast, tasks: 3}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 4, bytes: 2246231, largest: 14156, largest_read: 570585, rules: [CoalesceShufflePartitions]}
  - case: q03/aqe=off
    rows: 10
    digest: 6992d26b88e6eec0
    sql: 515d5fb9
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: "227451e8"
        text: 75a01b34
        shape: |-
          TakeOrderedAndProject
            Aggregate
              Aggregate
                SortMergeJoin Inner
                  Sort
                    Exchange hashpartitioning 200
                      BroadcastHashJoin Inner BuildLeft
                        BroadcastExchange
                          Scan
                        Scan
                  Sort
                    Exchange hashpartitioning 200
                      Scan
        stages:
          - {id: 3, kind: result, tasks: 201}
          - {id: 2, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 108787, largest: 717, largest_read: 717}
          - {id: 0, kind: broadcast, tasks: 3}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 2246231, largest: 14156, largest_read: 14156}
  - case: q04/aqe=on
    rows: 5
    digest: eb86858da48a6858
    sql: 4939650f
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 353b8c34
        text: d95a8408
        shape: |-
          Sort
            AQEShuffleRead coalesced
              Exchange rangepartitioning 200
                Aggregate
                  AQEShuffleRead coalesced
                    Exchange hashpartitioning 200
                      Aggregate
                        SortMergeJoin LeftSemi
                          Sort
                            AQEShuffleRead coalesced
                              Exchange hashpartitioning 200
                                Scan
                          Sort
                            AQEShuffleRead coalesced
                              Exchange hashpartitioning 200
                                Scan
        rules: [CoalesceShufflePartitions]
        stages:
          - {id: 4, kind: result, tasks: 1}
          - {id: 3, kind: shuffle, tasks: 2, partitions: 5, reads: 1, bytes: 368, largest: 80, largest_read: 368, rules: [CoalesceShufflePartitions]}
          - {id: 2, kind: shuffle, tasks: 4, partitions: 200, reads: 1, bytes: 1472, largest: 320, largest_read: 1472, rules: [CoalesceShufflePartitions]}
          - {id: 0, kind: shuffle, tasks: 4, partitions: 200, reads: 4, bytes: 52447, largest: 405, largest_read: 13856, rules: [CoalesceShufflePartitions]}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 4, bytes: 675531, largest: 4040, largest_read: 172502, rules: [CoalesceShufflePartitions]}
  - case: q04/aqe=off
    rows: 5
    digest: eb86858da48a6858
    sql: 4939650f
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 353b8c34
        text: a3f64302
        shape: |-
          Sort
            Exchange rangepartitioning 200
              Aggregate
                Exchange hashpartitioning 200
                  Aggregate
                    SortMergeJoin LeftSemi
                      Sort
                        Exchange hashpartitioning 200
                          Scan
                      Sort
                        Exchange hashpartitioning 200
                          Scan
        stages:
          - {id: 4, kind: result, tasks: 5}
          - {id: 3, kind: shuffle, tasks: 400, partitions: 5, reads: 5, bytes: 376, largest: 88, largest_read: 88}
          - {id: 2, kind: shuffle, tasks: 200, partitions: 200, reads: 200, bytes: 68048, largest: 14480, largest_read: 14480}
          - {id: 0, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 52447, largest: 405, largest_read: 405}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 675531, largest: 4040, largest_read: 4040}
  - case: q05/aqe=on
    rows: 5
    digest: 0708ba77c6b441e6
    sql: 403dff0f
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 7d8396db
        text: 0244ae84
        shape: |-
          Sort
            AQEShuffleRead coalesced
              Exchange rangepartitioning 200
                Aggregate
                  AQEShuffleRead coalesced
                    Exchange hashpartitioning 200
                      Aggregate
                        BroadcastHashJoin Inner BuildRight
                          BroadcastHashJoin Inner BuildRight
                            BroadcastHashJoin Inner BuildRight
                              BroadcastHashJoin Inner BuildLeft
                                BroadcastExchange
                                  AQEShuffleRead local
                                    Exchange hashpartitioning 200
                                      BroadcastHashJoin Inner BuildLeft
                                        BroadcastExchange
                                          Scan
                                        Scan
                                AQEShuffleRead local
                                  Exchange hashpartitioning 200
                                    Scan
                              BroadcastExchange
                                Scan
                            BroadcastExchange
                              Scan
                          BroadcastExchange
                            Scan
        rules: [CoalesceShufflePartitions, OptimizeShuffleWithLocalRead, SwitchToBroadcast]
        stages:
          - {id: 9, kind: result, tasks: 1}
          - {id: 8, kind: shuffle, tasks: 2, partitions: 5, reads: 1, bytes: 485, largest: 97, largest_read: 485, rules: [CoalesceShufflePartitions]}
          - {id: 7, kind: shuffle, tasks: 4, partitions: 200, reads: 1, bytes: 1482, largest: 318, largest_read: 1482, rules: [CoalesceShufflePartitions]}
          - {id: 6, kind: broadcast, tasks: 2}
          - {id: 5, kind: shuffle, tasks: 4, partitions: 200, reads: 2, bytes: 138023, largest: 868, largest_read: 138023, rules: [CoalesceShufflePartitions, OptimizeShuffleWithLocalRead, SwitchToBroadcast]}
          - {id: 0, kind: broadcast, tasks: 3}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 4, bytes: 5433617, largest: 32151, largest_read: 2232824, rules: [CoalesceShufflePartitions, OptimizeShuffleWithLocalRead]}
          - {id: 2, kind: broadcast, tasks: 1}
          - {id: 3, kind: broadcast, tasks: 1}
          - {id: 4, kind: broadcast, tasks: 1}
  - case: q05/aqe=off
    rows: 5
    digest: 0708ba77c6b441e6
    sql: 403dff0f
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 7d8396db
        text: c574ba6e
        shape: |-
          Sort
            Exchange rangepartitioning 200
              Aggregate
                Exchange hashpartitioning 200
                  Aggregate
                    BroadcastHashJoin Inner BuildRight
                      BroadcastHashJoin Inner BuildRight
                        BroadcastHashJoin Inner BuildRight
                          SortMergeJoin Inner
                            Sort
                              Exchange hashpartitioning 200
                                BroadcastHashJoin Inner BuildLeft
                                  BroadcastExchange
                                    Scan
                                  Scan
                            Sort
                              Exchange hashpartitioning 200
                                Scan
                          BroadcastExchange
                            Scan
                        BroadcastExchange
                          Scan
                      BroadcastExchange
                        Scan
        stages:
          - {id: 8, kind: result, tasks: 5}
          - {id: 7, kind: shuffle, tasks: 400, partitions: 5, reads: 5, bytes: 458, largest: 97, largest_read: 97}
          - {id: 6, kind: shuffle, tasks: 200, partitions: 200, reads: 200, bytes: 30055, largest: 6969, largest_read: 6969}
          - {id: 5, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 138023, largest: 868, largest_read: 868}
          - {id: 0, kind: broadcast, tasks: 3}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 5433617, largest: 32151, largest_read: 32151}
          - {id: 2, kind: broadcast, tasks: 1}
          - {id: 3, kind: broadcast, tasks: 1}
          - {id: 4, kind: broadcast, tasks: 1}
  - case: q06/aqe=on
    rows: 1
    digest: 6da1d528638c87c4
    sql: "66479061"
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 83c9b4ed
        text: 1ef9436d
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                Scan
        stages:
          - {id: 1, kind: result, tasks: 1}
          - {id: 0, kind: shuffle, tasks: 4, partitions: 1, reads: 1, bytes: 312, largest: 312, largest_read: 312}
  - case: q06/aqe=off
    rows: 1
    digest: 6da1d528638c87c4
    sql: "66479061"
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 83c9b4ed
        text: 38c66c63
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                Scan
        stages:
          - {id: 1, kind: result, tasks: 1}
          - {id: 0, kind: shuffle, tasks: 4, partitions: 1, reads: 1, bytes: 312, largest: 312, largest_read: 312}
  - case: q07/aqe=on
    rows: 4
    digest: d0d7ab37b685e25a
    sql: fefa5900
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: d538fa36
        text: d7b0dbe7
        shape: |-
          Sort
            AQEShuffleRead coalesced
              Exchange rangepartitioning 200
                Aggregate
                  AQEShuffleRead coalesced
                    Exchange hashpartitioning 200
                      Aggregate
                        BroadcastHashJoin Inner BuildRight
                          BroadcastHashJoin Inner BuildRight
                            BroadcastHashJoin Inner BuildRight
                              BroadcastHashJoin Inner BuildRight
                                BroadcastHashJoin Inner BuildLeft
                                  BroadcastExchange
                                    Scan
                                  Scan
                                BroadcastExchange
                                  Scan
                              BroadcastExchange
                                Scan
                            BroadcastExchange
                              Scan
                          ReusedExchange
        rules: [ReuseExchange, CoalesceShufflePartitions]
        stages:
          - {id: 8, kind: result, tasks: 1}
          - {id: 7, kind: shuffle, tasks: 2, partitions: 4, reads: 1, bytes: 468, largest: 117, largest_read: 468, rules: [CoalesceShufflePartitions]}
          - {id: 6, kind: shuffle, tasks: 4, partitions: 200, reads: 1, bytes: 1548, largest: 387, largest_read: 1548, rules: [CoalesceShufflePartitions]}
          - {id: 0, kind: broadcast, tasks: 1}
          - {id: 1, kind: broadcast, tasks: 4}
          - {id: 2, kind: broadcast, tasks: 3}
          - {id: 3, kind: broadcast, tasks: 1, rules: [ReuseExchange]}
          - {id: 5, kind: broadcast, tasks: 0, rules: [ReuseExchange]}
  - case: q07/aqe=off
    rows: 4
    digest: d0d7ab37b685e25a
    sql: fefa5900
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 8d360e04
        text: 05eade3d
        shape: |-
          Sort
            Exchange rangepartitioning 200
              Aggregate
                Exchange hashpartitioning 200
                  Aggregate
                    BroadcastHashJoin Inner BuildRight
                      BroadcastHashJoin Inner BuildRight
                        BroadcastHashJoin Inner BuildRight
                          BroadcastHashJoin Inner BuildRight
                            BroadcastHashJoin Inner BuildLeft
                              BroadcastExchange
                                Scan
                              Scan
                            BroadcastExchange
                              Scan
                          BroadcastExchange
                            Scan
                        BroadcastExchange
                          Scan
                      ReusedExchange
        rules: [ReuseExchange]
        stages:
          - {id: 8, kind: result, tasks: 4}
          - {id: 7, kind: shuffle, tasks: 400, partitions: 4, reads: 4, bytes: 468, largest: 117, largest_read: 117}
          - {id: 6, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 1548, largest: 387, largest_read: 387}
          - {id: 0, kind: broadcast, tasks: 1}
          - {id: 1, kind: broadcast, tasks: 4}
          - {id: 2, kind: broadcast, tasks: 3}
          - {id: 3, kind: broadcast, tasks: 1, rules: [ReuseExchange]}
          - {id: 5, kind: broadcast, tasks: 0, rules: [ReuseExchange]}
  - case: q08/aqe=on
    rows: 2
    digest: f8fa4d35b62c15eb
    sql: "01763716"
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: febe67a2
        text: 621c2197
        shape: |-
          Sort
            AQEShuffleRead coalesced
              Exchange rangepartitioning 200
                Aggregate
                  AQEShuffleRead coalesced
                    Exchange hashpartitioning 200
                      Aggregate
                        BroadcastHashJoin Inner BuildRight
                          BroadcastHashJoin Inner BuildRight
                            BroadcastHashJoin Inner BuildRight
                              BroadcastHashJoin Inner BuildRight
                                BroadcastHashJoin Inner BuildLeft
                                  BroadcastExchange
                                    AQEShuffleRead local
                                      Exchange hashpartitioning 200
                                        BroadcastHashJoin Inner BuildRight
                                          BroadcastHashJoin Inner BuildLeft
                                            BroadcastExchange
                                              Scan
                                            Scan
                                          BroadcastExchange
                                            Scan
                                  AQEShuffleRead local
                                    Exchange hashpartitioning 200
                                      Scan
                                BroadcastExchange
                                  Scan
                              BroadcastExchange
                                Scan
                            BroadcastExchange
                              Scan
                          BroadcastExchange
                            Scan
        rules: [CoalesceShufflePartitions, OptimizeShuffleWithLocalRead, SwitchToBroadcast]
        stages:
          - {id: 11, kind: result, tasks: 1}
          - {id: 10, kind: shuffle, tasks: 2, partitions: 2, reads: 1, bytes: 160, largest: 80, largest_read: 160, rules: [CoalesceShufflePartitions]}
          - {id: 9, kind: shuffle, tasks: 4, partitions: 200, reads: 1, bytes: 212, largest: 106, largest_read: 212, rules: [CoalesceShufflePartitions]}
          - {id: 8, kind: broadcast, tasks: 1}
          - {id: 7, kind: shuffle, tasks: 4, partitions: 200, reads: 1, bytes: 85043, largest: 748, largest_read: 85043, rules: [CoalesceShufflePartitions, OptimizeShuffleWithLocalRead, SwitchToBroadcast]}
          - {id: 0, kind: broadcast, tasks: 2}
          - {id: 1, kind: broadcast, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 4, partitions: 200, reads: 4, bytes: 351655, largest: 2478, largest_read: 351655, rules: [CoalesceShufflePartitions, OptimizeShuffleWithLocalRead]}
          - {id: 3, kind: broadcast, tasks: 3}
          - {id: 4, kind: broadcast, tasks: 1}
          - {id: 5, kind: broadcast, tasks: 1}
          - {id: 6, kind: broadcast, tasks: 1}
  - case: q08/aqe=off
    rows: 2
    digest: f8fa4d35b62c15eb
    sql: "01763716"
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: febe67a2
        text: 207dfb63
        shape: |-
          Sort
            Exchange rangepartitioning 200
              Aggregate
                Exchange hashpartitioning 200
                  Aggregate
                    BroadcastHashJoin Inner BuildRight
                      BroadcastHashJoin Inner BuildRight
                        BroadcastHashJoin Inner BuildRight
                          BroadcastHashJoin Inner BuildRight
                            SortMergeJoin Inner
                              Sort
                                Exchange hashpartitioning 200
                                  BroadcastHashJoin Inner BuildRight
                                    BroadcastHashJoin Inner BuildLeft
                                      BroadcastExchange
                                        Scan
                                      Scan
                                    BroadcastExchange
                                      Scan
                              Sort
                                Exchange hashpartitioning 200
                                  Scan
                            BroadcastExchange
                              Scan
                          BroadcastExchange
                            Scan
                        BroadcastExchange
                          Scan
                      BroadcastExchange
                        Scan
        stages:
          - {id: 10, kind: result, tasks: 2}
          - {id: 9, kind: shuffle, tasks: 400, partitions: 2, reads: 2, bytes: 160, largest: 80, largest_read: 80}
          - {id: 8, kind: shuffle, tasks: 200, partitions: 200, reads: 200, bytes: 9515, largest: 4850, largest_read: 4850}
          - {id: 7, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 85043, largest: 748, largest_read: 748}
          - {id: 0, kind: broadcast, tasks: 2}
          - {id: 1, kind: broadcast, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 351655, largest: 2478, largest_read: 2478}
          - {id: 3, kind: broadcast, tasks: 3}
          - {id: 4, kind: broadcast, tasks: 1}
          - {id: 5, kind: broadcast, tasks: 1}
          - {id: 6, kind: broadcast, tasks: 1}
  - case: q09/aqe=on
    rows: 175
    digest: 90c22620dcc205f1
    sql: d5aee186
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: f47f0c06
        text: 01c3f013
        shape: |-
          Sort
            AQEShuffleRead coalesced
              Exchange rangepartitioning 200
                Aggregate
                  AQEShuffleRead coalesced
                    Exchange hashpartitioning 200
                      Aggregate
                        BroadcastHashJoin Inner BuildRight
                          BroadcastHashJoin Inner BuildRight
                            SortMergeJoin Inner
                              Sort
                                AQEShuffleRead coalesced
                                  Exchange hashpartitioning 200
                                    BroadcastHashJoin Inner BuildRight
                                      BroadcastHashJoin Inner BuildLeft
                                        BroadcastExchange
                                          Scan
                                        Scan
                                      BroadcastExchange
                                        Scan
                              Sort
                                AQEShuffleRead coalesced
                                  Exchange hashpartitioning 200
                                    Scan
                            BroadcastExchange
                              Scan
                          BroadcastExchange
                            Scan
        rules: [CoalesceShufflePartitions]
        stages:
          - {id: 8, kind: result, tasks: 1}
          - {id: 7, kind: shuffle, tasks: 2, partitions: 175, reads: 1, bytes: 17353, largest: 106, largest_read: 17353, rules: [CoalesceShufflePartitions]}
          - {id: 6, kind: shuffle, tasks: 4, partitions: 200, reads: 1, bytes: 60178, largest: 912, largest_read: 60178, rules: [CoalesceShufflePartitions]}
          - {id: 5, kind: shuffle, tasks: 4, partitions: 200, reads: 4, bytes: 547537, largest: 4983, largest_read: 138853, rules: [CoalesceShufflePartitions]}
          - {id: 0, kind: broadcast, tasks: 2}
          - {id: 1, kind: broadcast, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 4, partitions: 200, reads: 4, bytes: 725330, largest: 4390, largest_read: 186533, rules: [CoalesceShufflePartitions]}
          - {id: 3, kind: broadcast, tasks: 4}
          - {id: 4, kind: broadcast, tasks: 1}
  - case: q09/aqe=off
    rows: 175
    digest: 90c22620dcc205f1
    sql: d5aee186
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: f47f0c06
        text: bbeccc29
        shape: |-
          Sort
            Exchange rangepartitioning 200
              Aggregate
                Exchange hashpartitioning 200
                  Aggregate
                    BroadcastHashJoin Inner BuildRight
                      BroadcastHashJoin Inner BuildRight
                        SortMergeJoin Inner
                          Sort
                            Exchange hashpartitioning 200
                              BroadcastHashJoin Inner BuildRight
                                BroadcastHashJoin Inner BuildLeft
                                  BroadcastExchange
                                    Scan
                                  Scan
                                BroadcastExchange
                                  Scan
                          Sort
                            Exchange hashpartitioning 200
                              Scan
                        BroadcastExchange
                          Scan
                      BroadcastExchange
                        Scan
        stages:
          - {id: 8, kind: result, tasks: 175}
          - {id: 7, kind: shuffle, tasks: 400, partitions: 175, reads: 175, bytes: 17821, largest: 106, largest_read: 106}
          - {id: 6, kind: shuffle, tasks: 200, partitions: 200, reads: 200, bytes: 821365, largest: 17879, largest_read: 17879}
          - {id: 5, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 547537, largest: 4983, largest_read: 4983}
          - {id: 0, kind: broadcast, tasks: 2}
          - {id: 1, kind: broadcast, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 725330, largest: 4390, largest_read: 4390}
          - {id: 3, kind: broadcast, tasks: 4}
          - {id: 4, kind: broadcast, tasks: 1}
  - case: q10/aqe=on
    rows: 20
    digest: c6fd86c55e30acf2
    sql: 1a129b91
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 08e2c81a
        text: 342e2756
        shape: |-
          TakeOrderedAndProject
            Aggregate
              AQEShuffleRead coalesced
                Exchange hashpartitioning 200
                  Aggregate
                    BroadcastHashJoin Inner BuildRight
                      SortMergeJoin Inner
                        Sort
                          AQEShuffleRead coalesced
                            Exchange hashpartitioning 200
                              BroadcastHashJoin Inner BuildLeft
                                BroadcastExchange
                                  Scan
                                Scan
                        Sort
                          AQEShuffleRead coalesced
                            Exchange hashpartitioning 200
                              Scan
                      BroadcastExchange
                        Scan
        rules: [CoalesceShufflePartitions]
        stages:
          - {id: 5, kind: result, tasks: 5}
          - {id: 4, kind: shuffle, tasks: 4, partitions: 200, reads: 4, bytes: 496209, largest: 5908, largest_read: 126796, rules: [CoalesceShufflePartitions]}
          - {id: 3, kind: shuffle, tasks: 4, partitions: 200, reads: 4, bytes: 443527, largest: 3628, largest_read: 114321, rules: [CoalesceShufflePartitions]}
          - {id: 0, kind: broadcast, tasks: 3}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 4, bytes: 1135337, largest: 7075, largest_read: 291989, rules: [CoalesceShufflePartitions]}
          - {id: 2, kind: broadcast, tasks: 1}
  - case: q10/aqe=off
    rows: 20
    digest: c6fd86c55e30acf2
    sql: 1a129b91
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 08e2c81a
        text: a021ae9d
        shape: |-
          TakeOrderedAndProject
            Aggregate
              Exchange hashpartitioning 200
                Aggregate
                  BroadcastHashJoin Inner BuildRight
                    SortMergeJoin Inner
                      Sort
                        Exchange hashpartitioning 200
                          BroadcastHashJoin Inner BuildLeft
                            BroadcastExchange
                              Scan
                            Scan
                      Sort
                        Exchange hashpartitioning 200
                          Scan
                    BroadcastExchange
                      Scan
        stages:
          - {id: 5, kind: result, tasks: 201}
          - {id: 4, kind: shuffle, tasks: 200, partitions: 200, reads: 200, bytes: 699716, largest: 9073, largest_read: 9073}
          - {id: 3, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 443527, largest: 3628, largest_read: 3628}
          - {id: 0, kind: broadcast, tasks: 3}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 1135337, largest: 7075, largest_read: 7075}
          - {id: 2, kind: broadcast, tasks: 1}
  - case: q11/aqe=on
    rows: 1599
    digest: aa98ce245c91396e
    sql: 6f2e4778
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 4edea3fa
        text: fe131c3f
        shape: |-
          Sort
            AQEShuffleRead coalesced
              Exchange rangepartitioning 200
                Aggregate
                  AQEShuffleRead coalesced
                    Exchange hashpartitioning 200
                      Aggregate
                        BroadcastHashJoin Inner BuildRight
                          BroadcastHashJoin Inner BuildRight
                            Scan
                            BroadcastExchange
                              Scan
                          BroadcastExchange
                            Scan
        rules: [CoalesceShufflePartitions, ReuseExchange]
        stages:
          - {id: 4, kind: result, tasks: 1}
          - {id: 3, kind: shuffle, tasks: 2, partitions: 200, reads: 1, bytes: 45579, largest: 228, largest_read: 45579, rules: [CoalesceShufflePartitions]}
          - {id: 2, kind: shuffle, tasks: 4, partitions: 200, reads: 1, bytes: 55063, largest: 593, largest_read: 55063, rules: [CoalesceShufflePartitions]}
          - {id: 0, kind: broadcast, tasks: 1, rules: [ReuseExchange]}
          - {id: 1, kind: broadcast, tasks: 1, rules: [ReuseExchange]}
          - {subquery: 1, id: 5, kind: result, tasks: 1}
          - {subquery: 1, id: 4, kind: shuffle, tasks: 4, partitions: 1, reads: 1, bytes: 296, largest: 296, largest_read: 296}
          - {subquery: 1, id: 1, kind: broadcast, tasks: 0, rules: [ReuseExchange]}
          - {subquery: 1, id: 3, kind: broadcast, tasks: 0, rules: [ReuseExchange]}
  - case: q11/aqe=off
    rows: 1599
    digest: aa98ce245c91396e
    sql: 6f2e4778
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 8978db6f
        text: 4468030a
        shape: |-
          Sort
            Exchange rangepartitioning 200
              Aggregate
                Exchange hashpartitioning 200
                  Aggregate
                    BroadcastHashJoin Inner BuildRight
                      BroadcastHashJoin Inner BuildRight
                        Scan
                        ReusedExchange
                      ReusedExchange
        rules: [ReuseExchange]
        stages:
          - {id: 4, kind: result, tasks: 200}
          - {id: 3, kind: shuffle, tasks: 400, partitions: 200, reads: 200, bytes: 125856, largest: 640, largest_read: 640}
          - {id: 2, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 55063, largest: 593, largest_read: 593}
          - {id: 0, kind: broadcast, tasks: 1, rules: [ReuseExchange]}
          - {id: 1, kind: broadcast, tasks: 1, rules: [ReuseExchange]}
          - {subquery: 1, id: 5, kind: result, tasks: 1}
          - {subquery: 1, id: 4, kind: shuffle, tasks: 4, partitions: 1, reads: 1, bytes: 296, largest: 296, largest_read: 296}
          - {subquery: 1, id: 1, kind: broadcast, tasks: 0, rules: [ReuseExchange]}
          - {subquery: 1, id: 3, kind: broadcast, tasks: 0, rules: [ReuseExchange]}
  - case: q12/aqe=on
    rows: 2
    digest: 79035f57578356e1
    sql: 068eada4
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 49bf5f89
        text: 5f912c2b
        shape: |-
          Sort
            AQEShuffleRead coalesced
              Exchange rangepartitioning 200
                Aggregate
                  AQEShuffleRead coalesced
                    Exchange hashpartitioning 200
                      Aggregate
                        BroadcastHashJoin Inner BuildRight
                          AQEShuffleRead local
                            Exchange hashpartitioning 200
                              Scan
                          BroadcastExchange
                            AQEShuffleRead local
                              Exchange hashpartitioning 200
                                Scan
        rules: [CoalesceShufflePartitions, OptimizeShuffleWithLocalRead, SwitchToBroadcast]
        stages:
          - {id: 5, kind: result, tasks: 1}
          - {id: 4, kind: shuffle, tasks: 2, partitions: 2, reads: 1, bytes: 160, largest: 80, largest_read: 160, rules: [CoalesceShufflePartitions]}
          - {id: 3, kind: shuffle, tasks: 4, partitions: 200, reads: 1, bytes: 160, largest: 80, largest_read: 160, rules: [CoalesceShufflePartitions]}
          - {id: 0, kind: shuffle, tasks: 4, partitions: 200, reads: 4, bytes: 779786, largest: 4390, largest_read: 779786, rules: [CoalesceShufflePartitions, OptimizeShuffleWithLocalRead]}
          - {id: 2, kind: broadcast, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 1, bytes: 52809, largest: 404, largest_read: 52809, rules: [CoalesceShufflePartitions, OptimizeShuffleWithLocalRead, SwitchToBroadcast]}
  - case: q12/aqe=off
    rows: 2
    digest: 79035f57578356e1
    sql: 068eada4
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 49bf5f89
        text: 3fe2a7ab
        shape: |-
          Sort
            Exchange rangepartitioning 200
              Aggregate
                Exchange hashpartitioning 200
                  Aggregate
                    SortMergeJoin Inner
                      Sort
                        Exchange hashpartitioning 200
                          Scan
                      Sort
                        Exchange hashpartitioning 200
                          Scan
        stages:
          - {id: 4, kind: result, tasks: 2}
          - {id: 3, kind: shuffle, tasks: 400, partitions: 2, reads: 2, bytes: 160, largest: 80, largest_read: 80}
          - {id: 2, kind: shuffle, tasks: 200, partitions: 200, reads: 200, bytes: 31440, largest: 15840, largest_read: 15840}
          - {id: 0, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 779786, largest: 4390, largest_read: 4390}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 52809, largest: 404, largest_read: 404}
  - case: q13/aqe=on
    rows: 36
    digest: 5b94471680be75b2
    sql: a95412e3
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 4ec1d02c
        text: e15eebad
        shape: |-
          Sort
            AQEShuffleRead coalesced
              Exchange rangepartitioning 200
                Aggregate
                  AQEShuffleRead coalesced
                    Exchange hashpartitioning 200
                      Aggregate
                        Aggregate
                          AQEShuffleRead coalesced
                            Exchange hashpartitioning 200
                              Aggregate
                                BroadcastHashJoin LeftOuter BuildRight
                                  Scan
                                  BroadcastExchange
                                    Scan
        rules: [CoalesceShufflePartitions]
        stages:
          - {id: 4, kind: result, tasks: 1}
          - {id: 3, kind: shuffle, tasks: 2, partitions: 36, reads: 1, bytes: 2376, largest: 66, largest_read: 2376, rules: [CoalesceShufflePartitions]}
          - {id: 2, kind: shuffle, tasks: 1, partitions: 200, reads: 1, bytes: 2272, largest: 80, largest_read: 2272, rules: [CoalesceShufflePartitions]}
          - {id: 1, kind: shuffle, tasks: 3, partitions: 200, reads: 1, bytes: 98089, largest: 652, largest_read: 98089, rules: [CoalesceShufflePartitions]}
          - {id: 0, kind: broadcast, tasks: 4}
  - case: q13/aqe=off
    rows: 36
    digest: 5b94471680be75b2
    sql: a95412e3
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 4ec1d02c
        text: d1ba71fb
        shape: |-
          Sort
            Exchange rangepartitioning 200
              Aggregate
                Exchange hashpartitioning 200
                  Aggregate
                    Aggregate
                      Exchange hashpartitioning 200
                        Aggregate
                          BroadcastHashJoin LeftOuter BuildRight
                            Scan
                            BroadcastExchange
                              Scan
        stages:
          - {id: 4, kind: result, tasks: 36}
          - {id: 3, kind: shuffle, tasks: 400, partitions: 36, reads: 36, bytes: 2370, largest: 66, largest_read: 66}
          - {id: 2, kind: shuffle, tasks: 200, partitions: 200, reads: 200, bytes: 211402, largest: 13200, largest_read: 13200}
          - {id: 1, kind: shuffle, tasks: 3, partitions: 200, reads: 200, bytes: 98089, largest: 652, largest_read: 652}
          - {id: 0, kind: broadcast, tasks: 4}
  - case: q14/aqe=on
    rows: 1
    digest: 9ffb46cff42b4fed
    sql: 35a9172e
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 03f5ca0a
        text: 79eca095
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                BroadcastHashJoin Inner BuildRight
                  Scan
                  BroadcastExchange
                    Scan
        stages:
          - {id: 2, kind: result, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 1, reads: 1, bytes: 398, largest: 398, largest_read: 398}
          - {id: 0, kind: broadcast, tasks: 2}
  - case: q14/aqe=off
    rows: 1
    digest: 9ffb46cff42b4fed
    sql: 35a9172e
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 03f5ca0a
        text: 700af005
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                BroadcastHashJoin Inner BuildRight
                  Scan
                  BroadcastExchange
                    Scan
        stages:
          - {id: 2, kind: result, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 1, reads: 1, bytes: 398, largest: 398, largest_read: 398}
          - {id: 0, kind: broadcast, tasks: 2}
  - case: q15/aqe=on
    rows: 1
    digest: 5df05f65eab04f7e
    sql: 44364d01
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 962c0b29
        text: 7248da5a
        shape: |-
          AQEShuffleRead local
            Exchange rangepartitioning 200
              BroadcastHashJoin Inner BuildLeft
                BroadcastExchange
                  Scan
                Aggregate
                  AQEShuffleRead coalesced
                    Exchange hashpartitioning 200
                      Aggregate
                        Scan
        rules: [CoalesceShufflePartitions, OptimizeOneRowPlan, OptimizeShuffleWithLocalRead]
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 2, partitions: 1, reads: 1, bytes: 189, largest: 189, largest_read: 189, rules: [OptimizeOneRowPlan, OptimizeShuffleWithLocalRead]}
          - {id: 0, kind: broadcast, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 1, bytes: 66802, largest: 730, largest_read: 66802, rules: [CoalesceShufflePartitions]}
          - {subquery: 1, id: 2, kind: result, tasks: 1}
          - {subquery: 1, id: 1, kind: shuffle, tasks: 1, partitions: 1, reads: 1, bytes: 80, largest: 80, largest_read: 80}
          - {subquery: 1, id: 0, kind: shuffle, tasks: 4, partitions: 200, reads: 1, bytes: 66802, largest: 730, largest_read: 66802, rules: [CoalesceShufflePartitions]}
  - case: q15/aqe=off
    rows: 1
    digest: 5df05f65eab04f7e
    sql: 44364d01
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 962c0b29
        text: c75313bc
        shape: |-
          Sort
            Exchange rangepartitioning 200
              BroadcastHashJoin Inner BuildLeft
                BroadcastExchange
                  Scan
                Aggregate
                  Exchange hashpartitioning 200
                    Aggregate
                      Scan
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 400, partitions: 1, reads: 1, bytes: 189, largest: 189, largest_read: 189}
          - {id: 0, kind: broadcast, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 66802, largest: 730, largest_read: 730}
          - {subquery: 1, id: 2, kind: result, tasks: 1}
          - {subquery: 1, id: 1, kind: shuffle, tasks: 200, partitions: 1, reads: 1, bytes: 15746, largest: 15746, largest_read: 15746}
          - {subquery: 1, id: 0, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 66802, largest: 730, largest_read: 730}
  - case: q16/aqe=on
    rows: 1421
    digest: 455b5807cbc24245
    sql: 97f18228
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 6823bdf2
        text: e980e099
        shape: |-
          Sort
            AQEShuffleRead coalesced
              Exchange rangepartitioning 200
                Aggregate
                  AQEShuffleRead coalesced
                    Exchange hashpartitioning 200
                      Aggregate
                        Aggregate
                          AQEShuffleRead coalesced
                            Exchange hashpartitioning 200
                              Aggregate
                                BroadcastHashJoin Inner BuildRight
                                  BroadcastHashJoin LeftAnti BuildRight
                                    Scan
                                    BroadcastExchange
                                      Scan
                                  BroadcastExchange
                                    Scan
        rules: [CoalesceShufflePartitions]
        stages:
          - {id: 5, kind: result, tasks: 1}
          - {id: 4, kind: shuffle, tasks: 6, partitions: 200, reads: 1, bytes: 89640, largest: 502, largest_read: 89640, rules: [CoalesceShufflePartitions]}
          - {id: 3, kind: shuffle, tasks: 3, partitions: 200, reads: 3, bytes: 161877, largest: 1434, largest_read: 54824, rules: [CoalesceShufflePartitions]}
          - {id: 2, kind: shuffle, tasks: 4, partitions: 200, reads: 3, bytes: 180533, largest: 1538, largest_read: 72610, rules: [CoalesceShufflePartitions]}
          - {id: 0, kind: broadcast, tasks: 1}
          - {id: 1, kind: broadcast, tasks: 2}
  - case: q16/aqe=off
    rows: 1421
    digest: 455b5807cbc24245
    sql: 97f18228
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 6823bdf2
        text: cb0653f9
        shape: |-
          Sort
            Exchange rangepartitioning 200
              Aggregate
                Exchange hashpartitioning 200
                  Aggregate
                    Aggregate
                      Exchange hashpartitioning 200
                        Aggregate
                          BroadcastHashJoin Inner BuildRight
                            BroadcastHashJoin LeftAnti BuildRight
                              Scan
                              BroadcastExchange
                                Scan
                            BroadcastExchange
                              Scan
        stages:
          - {id: 5, kind: result, tasks: 200}
          - {id: 4, kind: shuffle, tasks: 400, partitions: 200, reads: 200, bytes: 164486, largest: 936, largest_read: 936}
          - {id: 3, kind: shuffle, tasks: 200, partitions: 200, reads: 200, bytes: 647498, largest: 6991, largest_read: 6991}
          - {id: 2, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 180533, largest: 1538, largest_read: 1538}
          - {id: 0, kind: broadcast, tasks: 1}
          - {id: 1, kind: broadcast, tasks: 2}
  - case: q17/aqe=on
    rows: 1
    digest: d833227add77d46d
    sql: 9bc17a08
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: cd326194
        text: f4db06ea
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 200
                        BroadcastHashJoin Inner BuildRight
                          Scan
                          BroadcastExchange
                            Scan
                  Sort
                    Aggregate
                      AQEShuffleRead coalesced
                        Exchange hashpartitioning 200
                          Aggregate
                            Scan
        rules: [DemoteBroadcast, CoalesceShufflePartitions]
        stages:
          - {id: 4, kind: result, tasks: 1}
          - {id: 3, kind: shuffle, tasks: 4, partitions: 1, reads: 1, bytes: 312, largest: 312, largest_read: 312}
          - {id: 2, kind: shuffle, tasks: 4, partitions: 200, reads: 4, bytes: 3541, largest: 644, largest_read: 1221, rules: [DemoteBroadcast, CoalesceShufflePartitions]}
          - {id: 0, kind: broadcast, tasks: 2}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 4, bytes: 650419, largest: 4768, largest_read: 166131, rules: [DemoteBroadcast, CoalesceShufflePartitions]}
  - case: q17/aqe=off
    rows: 1
    digest: d833227add77d46d
    sql: 9bc17a08
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: cd326194
        text: 97c59b55
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    Exchange hashpartitioning 200
                      BroadcastHashJoin Inner BuildRight
                        Scan
                        BroadcastExchange
                          Scan
                  Sort
                    Aggregate
                      Exchange hashpartitioning 200
                        Aggregate
                          Scan
        stages:
          - {id: 4, kind: result, tasks: 1}
          - {id: 3, kind: shuffle, tasks: 200, partitions: 1, reads: 1, bytes: 14448, largest: 14448, largest_read: 14448}
          - {id: 2, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 3541, largest: 644, largest_read: 644}
          - {id: 0, kind: broadcast, tasks: 2}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 650419, largest: 4768, largest_read: 4768}
  - case: q18/aqe=on
    rows: 2
    digest: 008f2595dbf10a1a
    sql: 7df8dea9
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 20e5c273
        text: a0988259
        shape: |-
          TakeOrderedAndProject
            Aggregate
              Aggregate
                SortMergeJoin Inner
                  BroadcastHashJoin Inner BuildLeft
                    BroadcastExchange
                      Scan
                    SortMergeJoin LeftSemi
                      Sort
                        AQEShuffleRead coalesced
                          Exchange hashpartitioning 200
                            Scan
                      Sort
                        Aggregate
                          AQEShuffleRead coalesced
                            Exchange hashpartitioning 200
                              Aggregate
                                Scan
                  SortMergeJoin LeftSemi
                    Sort
                      AQEShuffleRead coalesced
                        Exchange hashpartitioning 200
                          Scan
                    Sort
                      Aggregate
                        AQEShuffleRead coalesced
                          ReusedExchange
        rules: [ReuseExchange, CoalesceShufflePartitions]
        stages:
          - {id: 6, kind: result, tasks: 6}
          - {id: 0, kind: broadcast, tasks: 3}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 5, bytes: 1590140, largest: 9412, largest_read: 396271, rules: [CoalesceShufflePartitions]}
          - {id: 2, kind: shuffle, tasks: 4, partitions: 200, reads: 5, bytes: 1101474, largest: 6360, largest_read: 275966, rules: [ReuseExchange, CoalesceShufflePartitions]}
          - {id: 3, kind: shuffle, tasks: 4, partitions: 200, reads: 5, bytes: 2425331, largest: 14166, largest_read: 606037, rules: [CoalesceShufflePartitions]}
          - {id: 5, kind: shuffle, tasks: 0, partitions: 200, reads: 5, largest: 6360, largest_read: 275966, rules: [ReuseExchange, CoalesceShufflePartitions]}
  - case: q18/aqe=off
    rows: 2
    digest: 008f2595dbf10a1a
    sql: 7df8dea9
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: b5928d2a
        text: 00595d36
        shape: |-
          TakeOrderedAndProject
            Aggregate
              Aggregate
                SortMergeJoin Inner
                  BroadcastHashJoin Inner BuildLeft
                    BroadcastExchange
                      Scan
                    SortMergeJoin LeftSemi
                      Sort
                        Exchange hashpartitioning 200
                          Scan
                      Sort
                        Aggregate
                          Exchange hashpartitioning 200
                            Aggregate
                              Scan
                  SortMergeJoin LeftSemi
                    Sort
                      Exchange hashpartitioning 200
                        Scan
                    Sort
                      Aggregate
                        ReusedExchange
        rules: [ReuseExchange]
        stages:
          - {id: 6, kind: result, tasks: 201}
          - {id: 0, kind: broadcast, tasks: 3}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 1590140, largest: 9412, largest_read: 9412}
          - {id: 2, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 1101474, largest: 6360, largest_read: 6360, rules: [ReuseExchange]}
          - {id: 3, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 2425331, largest: 14166, largest_read: 14166}
          - {id: 5, kind: shuffle, tasks: 0, partitions: 200, reads: 200, largest: 6360, largest_read: 6360, rules: [ReuseExchange]}
  - case: q19/aqe=on
    rows: 1
    digest: 867195ec7655a367
    sql: a5d91a9f
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 03f5ca0a
        text: 74a0df12
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                BroadcastHashJoin Inner BuildRight
                  Scan
                  BroadcastExchange
                    Scan
        stages:
          - {id: 2, kind: result, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 1, reads: 1, bytes: 312, largest: 312, largest_read: 312}
          - {id: 0, kind: broadcast, tasks: 2}
  - case: q19/aqe=off
    rows: 1
    digest: 867195ec7655a367
    sql: a5d91a9f
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 03f5ca0a
        text: 6aba3adc
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                BroadcastHashJoin Inner BuildRight
                  Scan
                  BroadcastExchange
                    Scan
        stages:
          - {id: 2, kind: result, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 1, reads: 1, bytes: 312, largest: 312, largest_read: 312}
          - {id: 0, kind: broadcast, tasks: 2}
  - case: q20/aqe=on
    rows: 5
    digest: c63f130c29f785cb
    sql: 39152e7e
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: dd6f2aae
        text: a0847c11
        shape: |-
          Sort
            AQEShuffleRead coalesced
              Exchange rangepartitioning 200
                BroadcastHashJoin Inner BuildRight
                  BroadcastHashJoin LeftSemi BuildRight
                    AQEShuffleRead local
                      Exchange hashpartitioning 200
                        Scan
                    BroadcastExchange
                      AQEShuffleRead local
                        Exchange hashpartitioning 200
                          BroadcastHashJoin Inner BuildLeft
                            BroadcastExchange
                              AQEShuffleRead local
                                Exchange hashpartitioning 200
                                  BroadcastHashJoin LeftSemi BuildRight
                                    Scan
                                    BroadcastExchange
                                      Scan
                            Aggregate
                              AQEShuffleRead coalesced
                                Exchange hashpartitioning 200
                                  Aggregate
                                    BroadcastHashJoin LeftSemi BuildRight
                                      Scan
                                      ReusedExchange
                  BroadcastExchange
                    Scan
        rules: [ReuseExchange, CoalesceShufflePartitions, OptimizeShuffleWithLocalRead, SwitchToBroadcast]
        stages:
          - {id: 11, kind: result, tasks: 1}
          - {id: 10, kind: shuffle, tasks: 2, partitions: 5, reads: 1, bytes: 610, largest: 129, largest_read: 610, rules: [CoalesceShufflePartitions]}
          - {id: 0, kind: shuffle, tasks: 1, partitions: 200, reads: 1, bytes: 43388, largest: 539, largest_read: 43388, rules: [CoalesceShufflePartitions, OptimizeShuffleWithLocalRead]}
          - {id: 9, kind: broadcast, tasks: 1}
          - {id: 8, kind: shuffle, tasks: 1, partitions: 200, reads: 1, bytes: 8422, largest: 88, largest_read: 8422, rules: [CoalesceShufflePartitions, OptimizeShuffleWithLocalRead, SwitchToBroadcast]}
          - {id: 7, kind: broadcast, tasks: 1}
          - {id: 5, kind: shuffle, tasks: 4, partitions: 200, reads: 1, bytes: 14901, largest: 228, largest_read: 14901, rules: [CoalesceShufflePartitions, OptimizeShuffleWithLocalRead, SwitchToBroadcast]}
          - {id: 1, kind: broadcast, tasks: 2, rules: [ReuseExchange]}
          - {id: 6, kind: shuffle, tasks: 4, partitions: 200, reads: 1, bytes: 24793, largest: 448, largest_read: 24793, rules: [CoalesceShufflePartitions]}
          - {id: 3, kind: broadcast, tasks: 0, rules: [ReuseExchange]}
          - {id: 4, kind: broadcast, tasks: 1}
  - case: q20/aqe=off
    rows: 5
    digest: c63f130c29f785cb
    sql: 39152e7e
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: 568f9979
        text: a6f7ccaf
        shape: |-
          Sort
            Exchange rangepartitioning 200
              BroadcastHashJoin Inner BuildRight
                SortMergeJoin LeftSemi
                  Sort
                    Exchange hashpartitioning 200
                      Scan
                  Sort
                    Exchange hashpartitioning 200
                      SortMergeJoin Inner
                        Sort
                          Exchange hashpartitioning 200
                            BroadcastHashJoin LeftSemi BuildRight
                              Scan
                              BroadcastExchange
                                Scan
                        Sort
                          Aggregate
                            Exchange hashpartitioning 200
                              Aggregate
                                BroadcastHashJoin LeftSemi BuildRight
                                  Scan
                                  ReusedExchange
                BroadcastExchange
                  Scan
        rules: [ReuseExchange]
        stages:
          - {id: 9, kind: result, tasks: 5}
          - {id: 8, kind: shuffle, tasks: 400, partitions: 5, reads: 5, bytes: 610, largest: 129, largest_read: 129}
          - {id: 0, kind: shuffle, tasks: 1, partitions: 200, reads: 200, bytes: 43388, largest: 539, largest_read: 539}
          - {id: 7, kind: shuffle, tasks: 200, partitions: 200, reads: 200, bytes: 13866, largest: 300, largest_read: 300}
          - {id: 5, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 14901, largest: 228, largest_read: 228}
          - {id: 1, kind: broadcast, tasks: 2, rules: [ReuseExchange]}
          - {id: 6, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 24793, largest: 448, largest_read: 448}
          - {id: 3, kind: broadcast, tasks: 0, rules: [ReuseExchange]}
          - {id: 4, kind: broadcast, tasks: 1}
  - case: q21/aqe=on
    rows: 19
    digest: 862390608c9f1b22
    sql: 105330af
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: af715653
        text: 58b3e60f
        shape: |-
          TakeOrderedAndProject
            Aggregate
              AQEShuffleRead coalesced
                Exchange hashpartitioning 200
                  Aggregate
                    BroadcastHashJoin Inner BuildRight
                      BroadcastHashJoin Inner BuildRight
                        BroadcastHashJoin Inner BuildLeft
                          BroadcastExchange
                            Scan
                          SortMergeJoin LeftAnti
                            SortMergeJoin LeftSemi
                              Sort
                                AQEShuffleRead coalesced
                                  Exchange hashpartitioning 200
                                    Scan
                              Sort
                                AQEShuffleRead coalesced
                                  Exchange hashpartitioning 200
                                    Scan
                            Sort
                              AQEShuffleRead coalesced
                                Exchange hashpartitioning 200
                                  Scan
                        BroadcastExchange
                          Scan
                      BroadcastExchange
                        Scan
        rules: [CoalesceShufflePartitions]
        stages:
          - {id: 7, kind: result, tasks: 1}
          - {id: 6, kind: shuffle, tasks: 5, partitions: 200, reads: 1, bytes: 6600, largest: 440, largest_read: 6600, rules: [CoalesceShufflePartitions]}
          - {id: 0, kind: broadcast, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 5, bytes: 1929542, largest: 11751, largest_read: 480716, rules: [CoalesceShufflePartitions]}
          - {id: 2, kind: shuffle, tasks: 4, partitions: 200, reads: 5, bytes: 2832941, largest: 16498, largest_read: 709803, rules: [CoalesceShufflePartitions]}
          - {id: 3, kind: shuffle, tasks: 4, partitions: 200, reads: 5, bytes: 1929542, largest: 11751, largest_read: 480716, rules: [CoalesceShufflePartitions]}
          - {id: 4, kind: broadcast, tasks: 4}
          - {id: 5, kind: broadcast, tasks: 1}
  - case: q21/aqe=off
    rows: 19
    digest: 862390608c9f1b22
    sql: 105330af
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: af715653
        text: 86cae117
        shape: |-
          TakeOrderedAndProject
            Aggregate
              Exchange hashpartitioning 200
                Aggregate
                  BroadcastHashJoin Inner BuildRight
                    BroadcastHashJoin Inner BuildRight
                      BroadcastHashJoin Inner BuildLeft
                        BroadcastExchange
                          Scan
                        SortMergeJoin LeftAnti
                          SortMergeJoin LeftSemi
                            Sort
                              Exchange hashpartitioning 200
                                Scan
                            Sort
                              Exchange hashpartitioning 200
                                Scan
                          Sort
                            Exchange hashpartitioning 200
                              Scan
                      BroadcastExchange
                        Scan
                    BroadcastExchange
                      Scan
        stages:
          - {id: 7, kind: result, tasks: 201}
          - {id: 6, kind: shuffle, tasks: 200, partitions: 200, reads: 200, bytes: 18304, largest: 1584, largest_read: 1584}
          - {id: 0, kind: broadcast, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 1929542, largest: 11751, largest_read: 11751}
          - {id: 2, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 2832941, largest: 16498, largest_read: 16498}
          - {id: 3, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 1929542, largest: 11751, largest_read: 11751}
          - {id: 4, kind: broadcast, tasks: 4}
          - {id: 5, kind: broadcast, tasks: 1}
  - case: q22/aqe=on
    rows: 7
    digest: 8f29b71409e65ab4
    sql: a147cb44
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "true", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: b834eac1
        text: eb0fc50c
        shape: |-
          Sort
            AQEShuffleRead coalesced
              Exchange rangepartitioning 200
                Aggregate
                  AQEShuffleRead coalesced
                    Exchange hashpartitioning 200
                      Aggregate
                        BroadcastHashJoin LeftAnti BuildRight
                          Scan
                          BroadcastExchange
                            Scan
        rules: [CoalesceShufflePartitions]
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 2, partitions: 7, reads: 1, bytes: 679, largest: 97, largest_read: 679, rules: [CoalesceShufflePartitions]}
          - {id: 1, kind: shuffle, tasks: 3, partitions: 200, reads: 1, bytes: 679, largest: 97, largest_read: 679, rules: [CoalesceShufflePartitions]}
          - {id: 0, kind: broadcast, tasks: 4}
          - {subquery: 1, id: 1, kind: result, tasks: 1}
          - {subquery: 1, id: 0, kind: shuffle, tasks: 3, partitions: 1, reads: 1, bytes: 224, largest: 224, largest_read: 224}
  - case: q22/aqe=off
    rows: 7
    digest: 8f29b71409e65ab4
    sql: a147cb44
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.coalescePartitions.minPartitionSize: 52KB, spark.sql.adaptive.enabled: "false", spark.sql.autoBroadcastJoinThreshold: 512KB, spark.sql.files.openCostInBytes: 205KB}
    outcomes:
      - initial: b834eac1
        text: 8405b42c
        shape: |-
          Sort
            Exchange rangepartitioning 200
              Aggregate
                Exchange hashpartitioning 200
                  Aggregate
                    BroadcastHashJoin LeftAnti BuildRight
                      Scan
                      BroadcastExchange
                        Scan
        stages:
          - {id: 3, kind: result, tasks: 7}
          - {id: 2, kind: shuffle, tasks: 400, partitions: 7, reads: 7, bytes: 670, largest: 97, largest_read: 97}
          - {id: 1, kind: shuffle, tasks: 3, partitions: 200, reads: 200, bytes: 679, largest: 97, largest_read: 97}
          - {id: 0, kind: broadcast, tasks: 4}
          - {subquery: 1, id: 1, kind: result, tasks: 1}
          - {subquery: 1, id: 0, kind: shuffle, tasks: 3, partitions: 1, reads: 1, bytes: 224, largest: 224, largest_read: 224}
  - case: hot-key/aqe=on
    rows: 1
    digest: 1b7555a4ebc91aee
    sql: 0bb10359
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: "02692120"
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin skew=true Inner
                  Sort
                    AQEShuffleRead coalesced and skewed
                      Exchange hashpartitioning 200
                        Scan
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 200
                        Scan
        rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 36, partitions: 1, reads: 1, bytes: 2592, largest: 2592, largest_read: 2592}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 36, bytes: 3636936, largest: 2627824, largest_read: 164239, rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 36, bytes: 208771, largest: 1398, largest_read: 11332, rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]}
  - case: hot-key/aqe=off
    rows: 1
    digest: 1b7555a4ebc91aee
    sql: 0bb10359
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: 51f74881
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    Exchange hashpartitioning 200
                      Scan
                  Sort
                    Exchange hashpartitioning 200
                      Scan
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 200, partitions: 1, reads: 1, bytes: 14400, largest: 14400, largest_read: 14400}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 200, bytes: 3636936, largest: 2627824, largest_read: 2627824}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 208771, largest: 1398, largest_read: 1398}
  - case: zipf-0.8/aqe=on
    rows: 1
    digest: 08a012ccd79e3501
    sql: 0bb10359
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: 05ef4d17
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 200
                        Scan
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 200
                        Scan
        rules: [CoalesceShufflePartitions]
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 79, partitions: 1, reads: 1, bytes: 5688, largest: 5688, largest_read: 5688}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 79, bytes: 4064547, largest: 132377, largest_read: 132377, rules: [CoalesceShufflePartitions]}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 79, bytes: 208771, largest: 1398, largest_read: 4131, rules: [CoalesceShufflePartitions]}
  - case: zipf-0.8/aqe=off
    rows: 1
    digest: 08a012ccd79e3501
    sql: 0bb10359
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: 51f74881
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    Exchange hashpartitioning 200
                      Scan
                  Sort
                    Exchange hashpartitioning 200
                      Scan
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 200, partitions: 1, reads: 1, bytes: 14400, largest: 14400, largest_read: 14400}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 200, bytes: 4064547, largest: 132377, largest_read: 132377}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 208771, largest: 1398, largest_read: 1398}
  - case: zipf-1.2/aqe=on
    rows: 1
    digest: bdd8e504b43fe4d4
    sql: 0bb10359
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: 742db28f
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin skew=true Inner
                  Sort
                    AQEShuffleRead coalesced and skewed
                      Exchange hashpartitioning 200
                        Scan
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 200
                        Scan
        rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 72, partitions: 1, reads: 1, bytes: 5184, largest: 5184, largest_read: 5184}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 72, bytes: 3734900, largest: 691984, largest_read: 185833, rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 72, bytes: 208771, largest: 1398, largest_read: 8629, rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]}
  - case: zipf-1.2/aqe=off
    rows: 1
    digest: bdd8e504b43fe4d4
    sql: 0bb10359
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: 51f74881
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    Exchange hashpartitioning 200
                      Scan
                  Sort
                    Exchange hashpartitioning 200
                      Scan
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 200, partitions: 1, reads: 1, bytes: 14400, largest: 14400, largest_read: 14400}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 200, bytes: 3734900, largest: 691984, largest_read: 691984}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 208771, largest: 1398, largest_read: 1398}
  - case: zipf-1.6/aqe=on
    rows: 1
    digest: b39ec8ed36457d72
    sql: 0bb10359
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: 499f1a0d
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin skew=true Inner
                  Sort
                    AQEShuffleRead coalesced and skewed
                      Exchange hashpartitioning 200
                        Scan
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 200
                        Scan
        rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 51, partitions: 1, reads: 1, bytes: 3672, largest: 3672, largest_read: 3672}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 51, bytes: 3551364, largest: 1474915, largest_read: 248592, rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 51, bytes: 208771, largest: 1398, largest_read: 18418, rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]}
  - case: zipf-1.6/aqe=off
    rows: 1
    digest: b39ec8ed36457d72
    sql: 0bb10359
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: 51f74881
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    Exchange hashpartitioning 200
                      Scan
                  Sort
                    Exchange hashpartitioning 200
                      Scan
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 200, partitions: 1, reads: 1, bytes: 14408, largest: 14408, largest_read: 14408}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 200, bytes: 3551364, largest: 1474915, largest_read: 1474915}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 208771, largest: 1398, largest_read: 1398}
  - case: zipf-2/aqe=on
    rows: 1
    digest: a3ecbbafd9676bb7
    sql: 0bb10359
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: 558b0d0d
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin skew=true Inner
                  Sort
                    AQEShuffleRead coalesced and skewed
                      Exchange hashpartitioning 200
                        Scan
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 200
                        Scan
        rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 42, partitions: 1, reads: 1, bytes: 3024, largest: 3024, largest_read: 3024}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 42, bytes: 3368394, largest: 1974320, largest_read: 220605, rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 42, bytes: 208771, largest: 1398, largest_read: 29665, rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]}
  - case: zipf-2/aqe=off
    rows: 1
    digest: a3ecbbafd9676bb7
    sql: 0bb10359
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: 51f74881
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    Exchange hashpartitioning 200
                      Scan
                  Sort
                    Exchange hashpartitioning 200
                      Scan
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 200, partitions: 1, reads: 1, bytes: 14168, largest: 14168, largest_read: 14168}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 200, bytes: 3368394, largest: 1974320, largest_read: 1974320}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 208771, largest: 1398, largest_read: 1398}
  - case: both-hot/aqe=on
    rows: 1
    digest: 70dbc782a179c14e
    sql: 90d788e3
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: "362", spark.sql.adaptive.coalescePartitions.minPartitionSize: "5", spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: "1448", spark.sql.autoBroadcastJoinThreshold: "56", spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: 3cd0f53d
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin skew=true Inner
                  Sort
                    AQEShuffleRead coalesced and skewed
                      Exchange hashpartitioning 200
                        Scan
                  Sort
                    AQEShuffleRead coalesced and skewed
                      Exchange hashpartitioning 200
                        Scan
        rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 257, partitions: 1, reads: 1, bytes: 16608, largest: 16608, largest_read: 16608}
          - {id: 0, kind: shuffle, tasks: 8, partitions: 200, reads: 257, bytes: 44167, largest: 4494, largest_read: 652, rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]}
          - {id: 1, kind: shuffle, tasks: 8, partitions: 200, reads: 257, bytes: 44296, largest: 4665, largest_read: 652, rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]}
  - case: both-hot/aqe=off
    rows: 1
    digest: 70dbc782a179c14e
    sql: 90d788e3
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: "362", spark.sql.adaptive.coalescePartitions.minPartitionSize: "5", spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: "1448", spark.sql.autoBroadcastJoinThreshold: "56", spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: 7dcd4981
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    Exchange hashpartitioning 200
                      Scan
                  Sort
                    Exchange hashpartitioning 200
                      Scan
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 200, partitions: 1, reads: 1, bytes: 12810, largest: 12810, largest_read: 12810}
          - {id: 0, kind: shuffle, tasks: 8, partitions: 200, reads: 200, bytes: 44167, largest: 4494, largest_read: 4494}
          - {id: 1, kind: shuffle, tasks: 8, partitions: 200, reads: 200, bytes: 44296, largest: 4665, largest_read: 4665}
  - case: null-keys/aqe=on
    rows: 1
    digest: 037c2dc4f9a7c7e0
    sql: 0ff6a5e1
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: f848cf19
        text: 861f6354
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin skew=true LeftOuter
                  Sort
                    AQEShuffleRead coalesced and skewed
                      Exchange hashpartitioning 200
                        Scan
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 200
                        Scan
        rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 50, partitions: 1, reads: 1, bytes: 3600, largest: 3600, largest_read: 3600}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 50, bytes: 3788400, largest: 1974320, largest_read: 123395, rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 50, bytes: 208771, largest: 1398, largest_read: 6685, rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]}
  - case: null-keys/aqe=off
    rows: 1
    digest: 037c2dc4f9a7c7e0
    sql: 0ff6a5e1
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: f848cf19
        text: 70df9c25
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin LeftOuter
                  Sort
                    Exchange hashpartitioning 200
                      Scan
                  Sort
                    Exchange hashpartitioning 200
                      Scan
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 200, partitions: 1, reads: 1, bytes: 14400, largest: 14400, largest_read: 14400}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 200, bytes: 3788400, largest: 1974320, largest_read: 1974320}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 208771, largest: 1398, largest_read: 1398}
  - case: hot-wrong-side/aqe=on
    rows: 1
    digest: bd9e2715f7a80c8c
    sql: dd21b996
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: f848cf19
        text: d3f9a305
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin LeftOuter
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 200
                        Scan
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 200
                        Scan
        rules: [CoalesceShufflePartitions]
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 21, partitions: 1, reads: 1, bytes: 1512, largest: 1512, largest_read: 1512}
          - {id: 0, kind: shuffle, tasks: 4, partitions: 200, reads: 21, bytes: 208771, largest: 1398, largest_read: 11332, rules: [CoalesceShufflePartitions]}
          - {id: 1, kind: shuffle, tasks: 16, partitions: 200, reads: 21, bytes: 3636936, largest: 2627824, largest_read: 2627824, rules: [CoalesceShufflePartitions]}
  - case: hot-wrong-side/aqe=off
    rows: 1
    digest: bd9e2715f7a80c8c
    sql: dd21b996
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: f848cf19
        text: 067331b9
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin LeftOuter
                  Sort
                    Exchange hashpartitioning 200
                      Scan
                  Sort
                    Exchange hashpartitioning 200
                      Scan
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 200, partitions: 1, reads: 1, bytes: 14400, largest: 14400, largest_read: 14400}
          - {id: 0, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 208771, largest: 1398, largest_read: 1398}
          - {id: 1, kind: shuffle, tasks: 16, partitions: 200, reads: 200, bytes: 3636936, largest: 2627824, largest_read: 2627824}
  - case: hot-one-map/aqe=on
    rows: 1
    digest: df62ac05b3e67b10
    sql: 0bb10359
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: 09647ee7
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 200
                        Scan
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 200
                        Scan
        rules: [CoalesceShufflePartitions]
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 21, partitions: 1, reads: 1, bytes: 1512, largest: 1512, largest_read: 1512}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 21, bytes: 3626343, largest: 2609474, largest_read: 2609474, rules: [CoalesceShufflePartitions]}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 21, bytes: 208771, largest: 1398, largest_read: 11347, rules: [CoalesceShufflePartitions]}
  - case: hot-one-map/aqe=off
    rows: 1
    digest: df62ac05b3e67b10
    sql: 0bb10359
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: 51f74881
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    Exchange hashpartitioning 200
                      Scan
                  Sort
                    Exchange hashpartitioning 200
                      Scan
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 200, partitions: 1, reads: 1, bytes: 14400, largest: 14400, largest_read: 14400}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 200, bytes: 3626343, largest: 2609474, largest_read: 2609474}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 208771, largest: 1398, largest_read: 1398}
  - case: hot-aggregate/aqe=on
    rows: 1
    digest: 9146f00fa0caaf3d
    sql: ce38ede7
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: cfec5434
        text: a967101f
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                Aggregate
                  AQEShuffleRead coalesced
                    Exchange hashpartitioning 200
                      Aggregate
                        Scan
        rules: [CoalesceShufflePartitions]
        stages:
          - {id: 2, kind: result, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 12, partitions: 1, reads: 1, bytes: 792, largest: 792, largest_read: 792}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 12, bytes: 946674, largest: 299430, largest_read: 299430, rules: [CoalesceShufflePartitions]}
  - case: hot-aggregate/aqe=off
    rows: 1
    digest: 9146f00fa0caaf3d
    sql: ce38ede7
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: cfec5434
        text: 8f77760a
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                Aggregate
                  Exchange hashpartitioning 200
                    Aggregate
                      Scan
        stages:
          - {id: 2, kind: result, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 200, partitions: 1, reads: 1, bytes: 13200, largest: 13200, largest_read: 13200}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 200, bytes: 946674, largest: 299430, largest_read: 299430}
  - case: hot-aggregate-salted/aqe=on
    rows: 1
    digest: 9146f00fa0caaf3d
    sql: 3f6ca48f
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 9713c668
        text: d0c143ce
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                Aggregate
                  AQEShuffleRead coalesced
                    Exchange hashpartitioning 200
                      Aggregate
                        Aggregate
                          AQEShuffleRead coalesced
                            Exchange hashpartitioning 200
                              Aggregate
                                Scan
        rules: [CoalesceShufflePartitions]
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 8, partitions: 1, reads: 1, bytes: 528, largest: 528, largest_read: 528}
          - {id: 1, kind: shuffle, tasks: 21, partitions: 200, reads: 8, bytes: 494452, largest: 3021, largest_read: 65479, rules: [CoalesceShufflePartitions]}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 21, bytes: 1260646, largest: 24792, largest_read: 65431, rules: [CoalesceShufflePartitions]}
  - case: hot-aggregate-salted/aqe=off
    rows: 1
    digest: 9146f00fa0caaf3d
    sql: 3f6ca48f
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 9713c668
        text: bdf1fff4
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                Aggregate
                  Exchange hashpartitioning 200
                    Aggregate
                      Aggregate
                        Exchange hashpartitioning 200
                          Aggregate
                            Scan
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 200, partitions: 1, reads: 1, bytes: 13200, largest: 13200, largest_read: 13200}
          - {id: 1, kind: shuffle, tasks: 200, partitions: 200, reads: 200, bytes: 1365293, largest: 9273, largest_read: 9273}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 200, bytes: 1260646, largest: 24792, largest_read: 24792}
  - case: hot-window/aqe=on
    rows: 1
    digest: cd1c329ca7bd9176
    sql: 782728fc
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: f8cbec1e
        text: c4d3c2e8
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                Window
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 200
                        Scan
        rules: [CoalesceShufflePartitions]
        stages:
          - {id: 2, kind: result, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 12, partitions: 1, reads: 1, bytes: 720, largest: 720, largest_read: 720}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 12, bytes: 1664996, largest: 1013136, largest_read: 1013136, rules: [CoalesceShufflePartitions]}
  - case: hot-window/aqe=off
    rows: 1
    digest: cd1c329ca7bd9176
    sql: 782728fc
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: f8cbec1e
        text: 629c9211
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                Window
                  Sort
                    Exchange hashpartitioning 200
                      Scan
        stages:
          - {id: 2, kind: result, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 200, partitions: 1, reads: 1, bytes: 12000, largest: 12000, largest_read: 12000}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 200, bytes: 1664996, largest: 1013136, largest_read: 1013136}
  - case: exploding-join/aqe=on
    rows: 1
    digest: 4fdd3f575985eed2
    sql: 90d788e3
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: 676685b7
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 200
                        Scan
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 200
                        Scan
        rules: [CoalesceShufflePartitions]
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 3, partitions: 1, reads: 1, bytes: 198, largest: 198, largest_read: 198}
          - {id: 0, kind: shuffle, tasks: 8, partitions: 200, reads: 3, bytes: 77989, largest: 2933, largest_read: 32066, rules: [CoalesceShufflePartitions]}
          - {id: 1, kind: shuffle, tasks: 8, partitions: 200, reads: 3, bytes: 78150, largest: 3138, largest_read: 31799, rules: [CoalesceShufflePartitions]}
  - case: exploding-join/aqe=off
    rows: 1
    digest: 4fdd3f575985eed2
    sql: 90d788e3
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: 7dcd4981
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    Exchange hashpartitioning 200
                      Scan
                  Sort
                    Exchange hashpartitioning 200
                      Scan
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 200, partitions: 1, reads: 1, bytes: 12318, largest: 12318, largest_read: 12318}
          - {id: 0, kind: shuffle, tasks: 8, partitions: 200, reads: 200, bytes: 77989, largest: 2933, largest_read: 2933}
          - {id: 1, kind: shuffle, tasks: 8, partitions: 200, reads: 200, bytes: 78150, largest: 3138, largest_read: 3138}
  - case: broadcast-no-local-read/aqe=on
    rows: 1
    digest: fa7f494a1e2cc90a
    sql: a3624427
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.localShuffleReader.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: 542962bf
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                BroadcastHashJoin skew=true Inner BuildRight
                  AQEShuffleRead coalesced and skewed
                    Exchange hashpartitioning 200
                      Scan
                  BroadcastExchange
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 200
                        Scan
        rules: [CoalesceShufflePartitions, SwitchToBroadcast, OptimizeSkewedJoin]
        stages:
          - {id: 4, kind: result, tasks: 1}
          - {id: 3, kind: shuffle, tasks: 33, partitions: 1, reads: 1, bytes: 2370, largest: 2370, largest_read: 2370}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 33, bytes: 3636936, largest: 2627824, largest_read: 164239, rules: [OptimizeSkewedJoin, CoalesceShufflePartitions]}
          - {id: 2, kind: broadcast, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 1, bytes: 7897, largest: 212, largest_read: 7897, rules: [CoalesceShufflePartitions, SwitchToBroadcast]}
  - case: broadcast-no-local-read/aqe=off
    rows: 1
    digest: fa7f494a1e2cc90a
    sql: a3624427
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.localShuffleReader.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: "182566e2"
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    Exchange hashpartitioning 200
                      Scan
                  Sort
                    Exchange hashpartitioning 200
                      Scan
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 200, partitions: 1, reads: 1, bytes: 13044, largest: 13044, largest_read: 13044}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 200, bytes: 3636936, largest: 2627824, largest_read: 2627824}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 7897, largest: 212, largest_read: 212}
  - case: many-partitions/aqe=on
    rows: 1
    digest: 1b7555a4ebc91aee
    sql: 0bb10359
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB, spark.sql.shuffle.partitions: "2500"}
    outcomes:
      - initial: cb7724b8
        text: 701d2890
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 2500
                        Scan
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 2500
                        Scan
        rules: [CoalesceShufflePartitions]
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 76, partitions: 1, reads: 1, bytes: 5472, largest: 5472, largest_read: 5472}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 2500, reads: 76, bytes: 4320499, largest: 3767, largest_read: 58597, rules: [CoalesceShufflePartitions]}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 2500, reads: 76, bytes: 545069, largest: 299, largest_read: 8227, rules: [CoalesceShufflePartitions]}
  - case: many-partitions/aqe=off
    rows: 1
    digest: 1b7555a4ebc91aee
    sql: 0bb10359
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB, spark.sql.shuffle.partitions: "2500"}
    outcomes:
      - initial: cb7724b8
        text: 0edb8dda
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    Exchange hashpartitioning 2500
                      Scan
                  Sort
                    Exchange hashpartitioning 2500
                      Scan
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 2500, partitions: 1, reads: 1, bytes: 179634, largest: 179634, largest_read: 179634}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 2500, reads: 2500, bytes: 4320499, largest: 3767, largest_read: 3767}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 2500, reads: 2500, bytes: 545069, largest: 299, largest_read: 299}
  - case: rebalanced-write/aqe=on
    rows: 1
    digest: 76569faeb7ac1a81
    sql: a55ba626
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 311fe7bf
        text: 413a233e
        shape: |-
          WriteFiles
            AQEShuffleRead coalesced and skewed
              Exchange hashpartitioning 200
                Scan
        rules: [OptimizeSkewInRebalancePartitions, CoalesceShufflePartitions]
        stages:
          - {id: 1, kind: result, tasks: 36}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 36, bytes: 4075452, largest: 2908675, largest_read: 198730, rules: [OptimizeSkewInRebalancePartitions, CoalesceShufflePartitions]}
  - case: rebalanced-write/aqe=off
    rows: 1
    digest: 76569faeb7ac1a81
    sql: a55ba626
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 03105aa1
        text: 88a1cc00
        shape: |-
          WriteFiles
            Scan
        stages:
          - {id: 0, kind: result, tasks: 16}
  - case: tiny-partitions/aqe=on
    rows: 1
    digest: 75e57fcc8676e42f
    sql: adb80a3d
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB, spark.sql.shuffle.partitions: "2000"}
    outcomes:
      - initial: d92aa55e
        text: d38000d8
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                Aggregate
                  AQEShuffleRead coalesced
                    Exchange hashpartitioning 2000
                      Aggregate
                        Scan
        rules: [CoalesceShufflePartitions]
        stages:
          - {id: 2, kind: result, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 2, partitions: 1, reads: 1, bytes: 132, largest: 132, largest_read: 132}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 2000, reads: 2, bytes: 83038, largest: 278, largest_read: 65416, rules: [CoalesceShufflePartitions]}
  - case: tiny-partitions/aqe=off
    rows: 1
    digest: 75e57fcc8676e42f
    sql: adb80a3d
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB, spark.sql.shuffle.partitions: "2000"}
    outcomes:
      - initial: d92aa55e
        text: 1c4752e0
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                Aggregate
                  Exchange hashpartitioning 2000
                    Aggregate
                      Scan
        stages:
          - {id: 2, kind: result, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 2000, partitions: 1, reads: 1, bytes: 121524, largest: 121524, largest_read: 121524}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 2000, reads: 2000, bytes: 83038, largest: 278, largest_read: 278}
  - case: small-side-hinted/aqe=on
    rows: 1
    digest: 38e393e932171545
    sql: 7b0b5350
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 03f5ca0a
        text: fa9b8106
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                BroadcastHashJoin Inner BuildRight
                  Scan
                  BroadcastExchange
                    Scan
        stages:
          - {id: 2, kind: result, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 16, partitions: 1, reads: 1, bytes: 1152, largest: 1152, largest_read: 1152}
          - {id: 0, kind: broadcast, tasks: 4}
  - case: small-side-hinted/aqe=off
    rows: 1
    digest: 38e393e932171545
    sql: 7b0b5350
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 03f5ca0a
        text: 80d2a560
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                BroadcastHashJoin Inner BuildRight
                  Scan
                  BroadcastExchange
                    Scan
        stages:
          - {id: 2, kind: result, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 16, partitions: 1, reads: 1, bytes: 1152, largest: 1152, largest_read: 1152}
          - {id: 0, kind: broadcast, tasks: 4}
  - case: small-side-runtime/aqe=on
    rows: 1
    digest: 38e393e932171545
    sql: a3624427
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: f073abb7
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                BroadcastHashJoin Inner BuildRight
                  AQEShuffleRead local
                    Exchange hashpartitioning 200
                      Scan
                  BroadcastExchange
                    AQEShuffleRead local
                      Exchange hashpartitioning 200
                        Scan
        rules: [CoalesceShufflePartitions, OptimizeShuffleWithLocalRead, SwitchToBroadcast]
        stages:
          - {id: 4, kind: result, tasks: 1}
          - {id: 3, kind: shuffle, tasks: 64, partitions: 1, reads: 1, bytes: 4608, largest: 4608, largest_read: 4608}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 64, bytes: 4147523, largest: 30176, largest_read: 69890, rules: [CoalesceShufflePartitions, OptimizeShuffleWithLocalRead]}
          - {id: 2, kind: broadcast, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 1, bytes: 7897, largest: 212, largest_read: 7897, rules: [CoalesceShufflePartitions, OptimizeShuffleWithLocalRead, SwitchToBroadcast]}
  - case: small-side-runtime/aqe=off
    rows: 1
    digest: 38e393e932171545
    sql: a3624427
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: "182566e2"
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    Exchange hashpartitioning 200
                      Scan
                  Sort
                    Exchange hashpartitioning 200
                      Scan
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 200, partitions: 1, reads: 1, bytes: 13146, largest: 13146, largest_read: 13146}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 200, bytes: 4147523, largest: 30176, largest_read: 30176}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 7897, largest: 212, largest_read: 212}
  - case: small-side-merge/aqe=on
    rows: 1
    digest: 38e393e932171545
    sql: 9fb5ecbb
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: 957b99d9
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 200
                        Scan
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 200
                        Scan
        rules: [CoalesceShufflePartitions]
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 75, partitions: 1, reads: 1, bytes: 5244, largest: 5244, largest_read: 5244}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 75, bytes: 4147523, largest: 30176, largest_read: 65031, rules: [CoalesceShufflePartitions]}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 75, bytes: 7897, largest: 212, largest_read: 264, rules: [CoalesceShufflePartitions]}
  - case: small-side-merge/aqe=off
    rows: 1
    digest: 38e393e932171545
    sql: 9fb5ecbb
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: "182566e2"
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    Exchange hashpartitioning 200
                      Scan
                  Sort
                    Exchange hashpartitioning 200
                      Scan
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 200, partitions: 1, reads: 1, bytes: 13146, largest: 13146, largest_read: 13146}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 200, bytes: 4147523, largest: 30176, largest_read: 30176}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 7897, largest: 212, largest_read: 212}
  - case: empty-side/aqe=on
    rows: 1
    digest: 057f5c00634aeaab
    sql: 28bbb649
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: 96359f3a
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                EmptyRelation
        rules: [PropagateEmptyRelation]
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 0}
  - case: empty-side/aqe=off
    rows: 1
    digest: 057f5c00634aeaab
    sql: 28bbb649
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: e315f02d
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    Exchange hashpartitioning 200
                      Scan
                  Sort
                    Exchange hashpartitioning 200
                      Scan
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 200, partitions: 1, reads: 1, bytes: 12000, largest: 12000, largest_read: 12000}
          - {id: 0, kind: shuffle, tasks: 4, partitions: 200, reads: 200}
          - {id: 1, kind: shuffle, tasks: 16, partitions: 200, reads: 200, bytes: 4147523, largest: 30176, largest_read: 30176}
  - case: uniform/aqe=on
    rows: 1
    digest: e1b5f1149fd9b15e
    sql: 0bb10359
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "true", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: 05ef4d17
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 200
                        Scan
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 200
                        Scan
        rules: [CoalesceShufflePartitions]
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 79, partitions: 1, reads: 1, bytes: 5688, largest: 5688, largest_read: 5688}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 79, bytes: 4147523, largest: 30176, largest_read: 62320, rules: [CoalesceShufflePartitions]}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 79, bytes: 208771, largest: 1398, largest_read: 3195, rules: [CoalesceShufflePartitions]}
  - case: uniform/aqe=off
    rows: 1
    digest: e1b5f1149fd9b15e
    sql: 0bb10359
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.advisoryPartitionSizeInBytes: 64KB, spark.sql.adaptive.coalescePartitions.minPartitionSize: 1KB, spark.sql.adaptive.coalescePartitions.parallelismFirst: "false", spark.sql.adaptive.enabled: "false", spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes: 256KB, spark.sql.autoBroadcastJoinThreshold: 10KB, spark.sql.files.maxPartitionBytes: 1TB, spark.sql.files.openCostInBytes: 1TB}
    outcomes:
      - initial: 65cf12dd
        text: 51f74881
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    Exchange hashpartitioning 200
                      Scan
                  Sort
                    Exchange hashpartitioning 200
                      Scan
        stages:
          - {id: 3, kind: result, tasks: 1}
          - {id: 2, kind: shuffle, tasks: 200, partitions: 1, reads: 1, bytes: 14400, largest: 14400, largest_read: 14400}
          - {id: 0, kind: shuffle, tasks: 16, partitions: 200, reads: 200, bytes: 4147523, largest: 30176, largest_read: 30176}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 200, reads: 200, bytes: 208771, largest: 1398, largest_read: 1398}
  - case: op-hash-join/aqe=on
    rows: 1
    digest: 3d14ce1665c436ec
    sql: d6cce4a6
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.enabled: "true", spark.sql.shuffle.partitions: "4"}
    outcomes:
      - initial: ec545f1e
        text: fe900f57
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                BroadcastHashJoin Inner BuildRight
                  BroadcastHashJoin Inner BuildRight
                    BroadcastHashJoin Inner BuildRight
                      Scan
                      BroadcastExchange
                        Scan
                    ReusedExchange
                  BroadcastExchange
                    Scan
        rules: [ReuseExchange]
        stages:
          - {id: 5, kind: result, tasks: 1}
          - {id: 4, kind: shuffle, tasks: 4, partitions: 1, reads: 1, bytes: 264, largest: 264, largest_read: 264}
          - {id: 0, kind: broadcast, tasks: 1, rules: [ReuseExchange]}
          - {id: 2, kind: broadcast, tasks: 0, rules: [ReuseExchange]}
          - {id: 3, kind: broadcast, tasks: 1}
  - case: op-hash-join/aqe=off
    rows: 1
    digest: 3d14ce1665c436ec
    sql: d6cce4a6
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.enabled: "false", spark.sql.shuffle.partitions: "4"}
    outcomes:
      - initial: 0ed3fc65
        text: cc67f188
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                BroadcastHashJoin Inner BuildRight
                  BroadcastHashJoin Inner BuildRight
                    BroadcastHashJoin Inner BuildRight
                      Scan
                      BroadcastExchange
                        Scan
                    ReusedExchange
                  BroadcastExchange
                    Scan
        rules: [ReuseExchange]
        stages:
          - {id: 5, kind: result, tasks: 1}
          - {id: 4, kind: shuffle, tasks: 4, partitions: 1, reads: 1, bytes: 264, largest: 264, largest_read: 264}
          - {id: 0, kind: broadcast, tasks: 1, rules: [ReuseExchange]}
          - {id: 2, kind: broadcast, tasks: 0, rules: [ReuseExchange]}
          - {id: 3, kind: broadcast, tasks: 1}
  - case: op-merge-join/aqe=on
    rows: 1
    digest: 13fbf05dbd1dcf91
    sql: 4c39fb10
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.enabled: "true", spark.sql.shuffle.partitions: "4"}
    outcomes:
      - initial: 1721b018
        text: fe6253d2
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    AQEShuffleRead coalesced
                      Exchange hashpartitioning 4
                        Scan
                  Sort
                    AQEShuffleRead coalesced
                      ReusedExchange
        rules: [ReuseExchange, CoalesceShufflePartitions]
        stages:
          - {id: 4, kind: result, tasks: 1}
          - {id: 3, kind: shuffle, tasks: 1, partitions: 1, reads: 1, bytes: 66, largest: 66, largest_read: 66}
          - {id: 0, kind: shuffle, tasks: 4, partitions: 4, reads: 1, bytes: 225715, largest: 63486, largest_read: 225715, rules: [ReuseExchange, CoalesceShufflePartitions]}
          - {id: 2, kind: shuffle, tasks: 0, partitions: 4, reads: 1, largest: 63486, largest_read: 225715, rules: [ReuseExchange, CoalesceShufflePartitions]}
  - case: op-merge-join/aqe=off
    rows: 1
    digest: 13fbf05dbd1dcf91
    sql: 4c39fb10
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.enabled: "false", spark.sql.shuffle.partitions: "4"}
    outcomes:
      - initial: 1b170f5c
        text: 3ae60e4c
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                SortMergeJoin Inner
                  Sort
                    Exchange hashpartitioning 4
                      Scan
                  Sort
                    ReusedExchange
        rules: [ReuseExchange]
        stages:
          - {id: 4, kind: result, tasks: 1}
          - {id: 3, kind: shuffle, tasks: 4, partitions: 1, reads: 1, bytes: 264, largest: 264, largest_read: 264}
          - {id: 0, kind: shuffle, tasks: 4, partitions: 4, reads: 4, bytes: 225715, largest: 63486, largest_read: 63486, rules: [ReuseExchange]}
          - {id: 2, kind: shuffle, tasks: 0, partitions: 4, reads: 4, largest: 63486, largest_read: 63486, rules: [ReuseExchange]}
  - case: op-aggregate/aqe=on
    rows: 1
    digest: d180123c6a9f5973
    sql: 5e92224d
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.enabled: "true", spark.sql.shuffle.partitions: "4"}
    outcomes:
      - initial: ca61fb4b
        text: 82b61c28
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                Aggregate
                  AQEShuffleRead coalesced
                    Exchange hashpartitioning 4
                      Aggregate
                        Scan
        rules: [CoalesceShufflePartitions]
        stages:
          - {id: 2, kind: result, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 1, partitions: 1, reads: 1, bytes: 66, largest: 66, largest_read: 66}
          - {id: 0, kind: shuffle, tasks: 4, partitions: 4, reads: 1, bytes: 220480, largest: 55120, largest_read: 220480, rules: [CoalesceShufflePartitions]}
  - case: op-aggregate/aqe=off
    rows: 1
    digest: d180123c6a9f5973
    sql: 5e92224d
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.enabled: "false", spark.sql.shuffle.partitions: "4"}
    outcomes:
      - initial: ca61fb4b
        text: 11e2452c
        shape: |-
          Aggregate
            Exchange SinglePartition 1
              Aggregate
                Aggregate
                  Exchange hashpartitioning 4
                    Aggregate
                      Scan
        stages:
          - {id: 2, kind: result, tasks: 1}
          - {id: 1, kind: shuffle, tasks: 4, partitions: 1, reads: 1, bytes: 264, largest: 264, largest_read: 264}
          - {id: 0, kind: shuffle, tasks: 4, partitions: 4, reads: 4, bytes: 220480, largest: 55120, largest_read: 55120}
  - case: op-sort/aqe=on
    rows: 1
    digest: d5f2d547f471015c
    sql: 52e7e3b5
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.enabled: "true", spark.sql.shuffle.partitions: "4"}
    outcomes:
      - initial: d6d688d9
        text: 5840d161
        shape: |-
          Aggregate
            Aggregate
              Window
                Sort
                  Exchange SinglePartition 1
                    Scan
        stages:
          - {id: 1, kind: result, tasks: 1}
          - {id: 0, kind: shuffle, tasks: 4, partitions: 1, reads: 1, bytes: 4861660, largest: 4861660, largest_read: 4861660}
  - case: op-sort/aqe=off
    rows: 1
    digest: d5f2d547f471015c
    sql: 52e7e3b5
    settings: {spark.default.parallelism: "4", spark.sql.adaptive.enabled: "false", spark.sql.shuffle.partitions: "4"}
    outcomes:
      - initial: d6d688d9
        text: a255f242
        shape: |-
          Aggregate
            Aggregate
              Window
                Sort
                  Exchange SinglePartition 1
                    Scan
        stages:
          - {id: 1, kind: result, tasks: 1}
          - {id: 0, kind: shuffle, tasks: 4, partitions: 1, reads: 1, bytes: 4861660, largest: 4861660, largest_read: 4861660}
