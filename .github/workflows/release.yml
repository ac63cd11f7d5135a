# A tag such as v1.2.3 makes a draft release, with an archive for each system.
name: Release

on:
  push:
    tags: ["v[0-9]+.*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest runners, so that the programs need no recent C library.
          - { os: ubuntu-22.04, system: linux-x86_64 }
          - { os: ubuntu-22.04-arm, system: linux-aarch64 }
          - { os: macos-15-intel, system: macos-x86_64 }
          - { os: macos-latest, system: macos-aarch64 }
          - { os: windows-latest, system: windows-x86_64 }
    runs-on: ${{ matrix.os }}
    env:
      NAME: spriteanim-${{ github.ref_name }}-${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --no-self-update --profile minimal && rustup default stable
      - name: Build, and check that this very program writes the recorded bytes
        run: cargo test --locked --release --test same_everywhere
      - name: Pack it with its man pages and completions
        run: |
          program=target/release/spriteanim
          test "$($program --version)" = "spriteanim ${GITHUB_REF_NAME#v}"
          mkdir -p "$NAME/man" "$NAME/completions" dist
          cp -R README.md CHANGELOG.md LICENSE-* docs "$NAME"
          $program man > "$NAME/man/spriteanim.1"
          $program --help | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z]*\) .*/\1/p' | grep -vx help | while read -r command; do
            $program man "$command" > "$NAME/man/spriteanim-$command.1"
          done
          $program completions bash > "$NAME/completions/spriteanim.bash"
          $program completions fish > "$NAME/completions/spriteanim.fish"
          $program completions zsh > "$NAME/completions/_spriteanim"
          $program completions powershell > "$NAME/completions/_spriteanim.ps1"
          if [[ $RUNNER_OS == Windows ]]; then
            cp "$program.exe" "$NAME" && 7z a "dist/$NAME.zip" "$NAME"
          else
            cp "$program" "$NAME" && tar -czf "dist/$NAME.tar.gz" "$NAME"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: dist/

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum spriteanim-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes spriteanim-* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
