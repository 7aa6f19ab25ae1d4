version: "2"
run:
  build-tags: [full]
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, durationcheck, errorlint, gocritic, misspell, nolintlint, revive, unconvert, usestdlibvars, wastedassign]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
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
          allow: [github.com/tandem-vr/tandem/assets/page/internal]
          deny:
            - {pkg: github.com/tandem-vr/tandem, desc: proto and assets import nothing of ours}
        scene:
          list-mode: lax
          files: ["${base-path}/scene/**"]
          allow: [net/url, github.com/tandem-vr/tandem/proto, github.com/tandem-vr/tandem/assets, github.com/tandem-vr/tandem/scene, github.com/tandem-vr/tandem/internal/format/tomltree, github.com/tandem-vr/tandem/internal/lab/ownership]
          deny:
            - {pkg: github.com/tandem-vr/tandem, desc: "scene imports only proto, assets, tomltree and ownership"}
            - {pkg: github.com/hajimehoshi/ebiten, desc: scene has no window}
            - {pkg: net, desc: scene has no socket}
        net:
          list-mode: lax
          files: ["${base-path}/net/**"]
          allow: [github.com/tandem-vr/tandem/proto, github.com/tandem-vr/tandem/assets, github.com/tandem-vr/tandem/scene, github.com/tandem-vr/tandem/net, github.com/tandem-vr/tandem/internal/lab/ownership, github.com/tandem-vr/tandem/internal/platform/web]
          deny:
            - {pkg: github.com/tandem-vr/tandem, desc: "net imports only proto, assets, scene, ownership and web"}
            - {pkg: github.com/hajimehoshi/ebiten, desc: net has no window}
        render:
          list-mode: lax
          files: ["${base-path}/render/**"]
          allow: [github.com/tandem-vr/tandem/assets, github.com/tandem-vr/tandem/scene, github.com/tandem-vr/tandem/render]
          deny:
            - {pkg: github.com/tandem-vr/tandem, desc: render imports only assets and scene}
        # The wings of internal. Their tests may use any of them.
        app:
          list-mode: lax
          files: ["${base-path}/internal/app/**", "!$test"]
          allow: [github.com/tandem-vr/tandem/internal/app, github.com/tandem-vr/tandem/internal/lab, github.com/tandem-vr/tandem/internal/vr, github.com/tandem-vr/tandem/internal/player, github.com/tandem-vr/tandem/internal/format, github.com/tandem-vr/tandem/internal/platform]
          deny:
            - {pkg: github.com/tandem-vr/tandem/internal, desc: "app imports only the wings lab, vr, player, format, platform"}
        lab:
          list-mode: lax
          files: ["${base-path}/internal/lab/**", "!$test"]
          allow: [github.com/tandem-vr/tandem/internal/lab, github.com/tandem-vr/tandem/internal/player, github.com/tandem-vr/tandem/internal/format]
          deny:
            - {pkg: github.com/tandem-vr/tandem/internal, desc: "lab imports only the wings player, format"}
        vr:
          list-mode: lax
          files: ["${base-path}/internal/vr/**", "!$test"]
          allow: [github.com/tandem-vr/tandem/internal/vr, github.com/tandem-vr/tandem/internal/player, github.com/tandem-vr/tandem/internal/format, github.com/tandem-vr/tandem/internal/platform]
          deny:
            - {pkg: github.com/tandem-vr/tandem/internal, desc: "vr imports only the wings player, format, platform"}
        player:
          list-mode: lax
          files: ["${base-path}/internal/player/**", "!$test"]
          allow: [github.com/tandem-vr/tandem/internal/player]
          deny:
            - {pkg: github.com/tandem-vr/tandem/internal, desc: "player imports no other wing"}
        format:
          list-mode: lax
          files: ["${base-path}/internal/format/**", "!$test"]
          allow: [github.com/tandem-vr/tandem/internal/format]
          deny:
            - {pkg: github.com/tandem-vr/tandem/internal, desc: "format imports no other wing"}
        platform:
          list-mode: lax
          files: ["${base-path}/internal/platform/**", "!$test"]
          allow: [github.com/tandem-vr/tandem/internal/platform]
          deny:
            - {pkg: github.com/tandem-vr/tandem/internal, desc: "platform imports no other wing"}
  exclusions:
    generated: strict
    presets: [std-error-handling]
    rules:
      # Any test may use the helper that waits.
      - {path: _test\.go, linters: [depguard], text: internal/dev/await}
      # An example imports its own package.
      - {path: ^assets/.*example_test\.go, linters: [depguard]}
      - {path: (^|/)internal/, linters: [revive], text: "^exported: "}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
