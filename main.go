// Kiln bakes light for large game worlds. Run "kiln help", or see docs/reference/commands.md.
package main

import (
	"os"

	"kiln/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
