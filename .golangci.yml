version: "2"
linters:
  default: standard
  enable:
    - depguard
    - errorlint
    - misspell
    - nolintlint
    - revive
    - unconvert
    - usestdlibvars
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: unused-parameter
    # Imports go one way; docs/architecture.md has the order.
    depguard:
      rules:
        records-hold-no-engine:
          files: ["${config-path}/results/**", "${config-path}/ci/**", "!$test"]
          deny:
            - pkg: github.com/aqebench/aqebench/engine
            - pkg: github.com/aqebench/aqebench/aqe
        planning-never-executes:
          files: ["${config-path}/engine/plan/**", "${config-path}/engine/sql/**", "${config-path}/engine/analyze/**", "${config-path}/engine/optimize/**", "${config-path}/engine/planner/**", "${config-path}/aqe/**", "!$test"]
          deny:
            - pkg: github.com/aqebench/aqebench/engine/exec
            - pkg: github.com/aqebench/aqebench/engine/shuffle
        execution-never-plans:
          files: ["${config-path}/engine/exec/**", "${config-path}/engine/shuffle/**", "${config-path}/engine/source/**", "${config-path}/engine/expr/**", "!$test"]
          deny:
            - pkg: github.com/aqebench/aqebench/engine/sql
            - pkg: github.com/aqebench/aqebench/engine/analyze
            - pkg: github.com/aqebench/aqebench/engine/optimize
            - pkg: github.com/aqebench/aqebench/engine/planner
            - pkg: github.com/aqebench/aqebench/aqe$
        engine-knows-no-workload:
          files: ["${config-path}/engine/**", "${config-path}/aqe/**", "!$test"]
          deny:
            - pkg: github.com/aqebench/aqebench/ci
            - pkg: github.com/aqebench/aqebench/results/report
            - pkg: github.com/aqebench/aqebench/tpch
            - pkg: github.com/aqebench/aqebench/skewgen
        libraries-know-no-harness:
          files: ["${config-path}/engine/**", "${config-path}/aqe/**", "${config-path}/results/**", "${config-path}/ci/**", "${config-path}/skewgen/**", "${config-path}/tpch/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/aqebench/aqebench/internal/replace
            - github.com/aqebench/aqebench/internal/tablefile
          deny:
            - pkg: github.com/aqebench/aqebench/internal
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
