version: "2"
run:
  build-tags: [full]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, durationcheck, errorlint, forbidigo, gocritic, misspell, nolintlint, revive, unconvert, usestdlibvars, wastedassign]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^any$
          msg: give it a type
    misspell:
      locale: UK
      mode: restricted
    nolintlint:
      require-explanation: true
      require-specific: true
    # What each folder may import.
    depguard:
      rules:
        leaves:
          list-mode: lax
          files: ["${base-path}/proto/**", "${base-path}/assets/**"]
          deny:
            - {pkg: github.com/tandem-vr/tandem, desc: proto and assets import nothing of ours}
        scene:
          list-mode: lax
          files: ["${base-path}/scene/**"]
          allow: [github.com/tandem-vr/tandem/proto, github.com/tandem-vr/tandem/assets, github.com/tandem-vr/tandem/scene]
          deny:
            - {pkg: github.com/tandem-vr/tandem, desc: scene imports only proto and assets}
            - {pkg: github.com/hajimehoshi/ebiten, desc: scene has no window}
            - {pkg: net, desc: scene has no socket}
        net:
          list-mode: lax
          files: ["${base-path}/net/**"]
          allow: [github.com/tandem-vr/tandem/proto, github.com/tandem-vr/tandem/assets, github.com/tandem-vr/tandem/scene, github.com/tandem-vr/tandem/net]
          deny:
            - {pkg: github.com/tandem-vr/tandem, desc: "net imports only proto, assets and scene"}
            - {pkg: github.com/hajimehoshi/ebiten, desc: net has no window}
        render:
          list-mode: lax
          files: ["${base-path}/render/**"]
          allow: [github.com/tandem-vr/tandem/assets, github.com/tandem-vr/tandem/scene, github.com/tandem-vr/tandem/render]
          deny:
            - {pkg: github.com/tandem-vr/tandem, desc: render imports only assets and scene}
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      - {path: _test\.go, linters: [forbidigo]}
      # An example imports its own package.
      - {path: ^assets/.*example_test\.go, linters: [depguard]}
      - {path: (^|/)internal/, linters: [revive], text: "^exported: "}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
