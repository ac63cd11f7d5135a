# A tag such as v1.2.3 makes a draft release, with a wheel and an archive for each system.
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
          - { os: ubuntu-24.04, system: linux-x86_64, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, system: linux-aarch64, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, system: macos-x86_64, target: x86_64-apple-darwin }
          - { os: macos-latest, system: macos-aarch64, target: aarch64-apple-darwin }
          - { os: windows-latest, system: windows-x86_64, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      NAME: spriteanim-${{ github.ref_name }}-${{ matrix.system }}
      # So that the program needs no Visual C++ runtime to be installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.x"
      - run: rustup toolchain install stable --no-self-update --profile minimal && rustup default stable
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          # Linux builds run in a container with glibc 2.17, whatever the runner has.
          manylinux: "2014"
          args: --release --out dist
      - name: Install it, and check that this very program writes the recorded bytes
        run: |
          python -m pip install --no-index --target installed dist/*.whl
          SPRITEANIM_COMMAND=installed/bin/spriteanim cargo test --locked --target-dir check --test same_everywhere
      - name: Pack the same program with its man pages and completions
        run: |
          program=installed/bin/spriteanim
          test "$($program --version)" = "spriteanim ${GITHUB_REF_NAME#v}"
          mkdir -p "$NAME/man" "$NAME/completions"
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
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.system }}
          path: dist/

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum spriteanim-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes spriteanim-* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
