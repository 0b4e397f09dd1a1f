# A tag vX.Y.Z makes a GitHub release with Linux binaries, their krew manifest, image archives and the chart.
# To push the image too, set the repository variable IMAGE_REGISTRY to a registry's host, and the
# secret REGISTRY_TOKEN. The variable REGISTRY_USER defaults to the repository's owner.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  ci:
    uses: ./.github/workflows/ci.yaml

  build:
    strategy:
      matrix:
        include:
          - {arch: amd64, runner: ubuntu-24.04}
          - {arch: arm64, runner: ubuntu-24.04-arm}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    env:
      ARCH: ${{ matrix.arch }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Build the image, and check that it has the tag's version
        run: |
          version=${GITHUB_REF_NAME#v}
          echo "VERSION=$version" >>"$GITHUB_ENV"
          docker build --tag "crashlens:$version" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
            --label "org.opencontainers.image.revision=$GITHUB_SHA" \
            --label "org.opencontainers.image.version=$version" .
          test "$(docker run --rm "crashlens:$version" --version)" = "crashlens $version"
      - name: Pack the image and its static binary
        run: |
          mkdir dist
          docker save "crashlens:$VERSION" | gzip >"dist/crashlens-$VERSION-image-$ARCH.tar.gz"
          docker cp "$(docker create "crashlens:$VERSION"):/crashlens" crashlens
          ln -s crashlens kubectl-crashlens
          tar -czf "dist/crashlens-$VERSION-linux-$ARCH.tar.gz" crashlens kubectl-crashlens LICENSE
          # krew refuses an archive that holds a link, and makes its own.
          tar -czf "dist/crashlens-$VERSION-krew-$ARCH.tar.gz" crashlens LICENSE
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.arch }}
          path: dist

  publish:
    needs: [ci, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          pattern: dist-*
          path: dist
          merge-multiple: true
      - name: Push one image for both architectures, and make it the chart's default
        if: vars.IMAGE_REGISTRY != ''
        env:
          REGISTRY: ${{ vars.IMAGE_REGISTRY }}
          REGISTRY_USER: ${{ vars.REGISTRY_USER || github.repository_owner }}
          REGISTRY_TOKEN: ${{ secrets.REGISTRY_TOKEN }}
        run: |
          version=${GITHUB_REF_NAME#v}
          image=$REGISTRY/${GITHUB_REPOSITORY,,}
          docker login "$REGISTRY" --username "$REGISTRY_USER" --password-stdin <<<"$REGISTRY_TOKEN"
          for arch in amd64 arm64; do
            docker load --input "dist/crashlens-$version-image-$arch.tar.gz"
            docker tag "crashlens:$version" "$image:$version-$arch"
            docker push "$image:$version-$arch"
          done
          docker buildx imagetools create --tag "$image:$version" "$image:$version-"{amd64,arm64}
          sed -i "s|repository: crashlens|repository: $image|" charts/crashlens/values.yaml
      - name: Pack the chart, with links to this version's docs
        run: |
          docs=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_REF_NAME/docs
          sed -i "s|docsUrl: \"\"|docsUrl: $docs|" charts/crashlens/values.yaml
          helm package charts/crashlens --destination dist
      - name: Fill in the krew manifest
        run: |
          export VERSION=${GITHUB_REF_NAME#v} HOMEPAGE=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
          for arch in amd64 arm64; do
            sum=$(sha256sum <"dist/crashlens-$VERSION-krew-$arch.tar.gz")
            export "SHA256_${arch^^}=${sum%% *}"
          done
          envsubst <plugins/krew.yaml >dist/crashlens.yaml
      - name: Make the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          (cd dist && sha256sum crashlens-* >SHA256SUMS)
          gh release create "$GITHUB_REF_NAME" dist/* --verify-tag --generate-notes
