// Package enginetest draws exports in real engines, and compares the pictures with those of kiln render.
package enginetest
