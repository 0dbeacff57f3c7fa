// Package three holds the three.js package and the fly-through, which docs/guide/three.md describes.
package three

import "embed"

//go:generate npx --yes --package typescript@5.9 tsc --noCheck

// Files has package.json, the package's TypeScript in src, and the fly-through's page in viewer.
// The JavaScript that is compiled from src and viewer is in js/src and js/viewer.
//
//go:embed package.json src viewer/index.html js
var Files embed.FS
