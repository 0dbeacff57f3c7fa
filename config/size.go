package config

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
)

var sizePattern = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)\s*(?:([kmgt])(ib?|b)?|(b))?$`)

// ParseSize reads a number of bytes such as "512MiB", "1.5 GB" or "2g", in any letter case. KB, MB,
// GB and TB are powers of 1000; KiB to TiB, and a letter alone, are powers of 1024. A number with no
// unit is bytes, and is refused between 0 and a million, where a unit was surely left out.
func ParseSize(s string) (int64, error) {
	parts := sizePattern.FindStringSubmatch(strings.ToLower(strings.TrimSpace(s)))
	if parts == nil {
		return 0, fmt.Errorf("%s is not a size; write one such as 512MiB or 1.5GB", show(s))
	}
	digits, prefix, suffix, inBytes := parts[1], parts[2], parts[3], parts[4] != ""
	n, err := strconv.ParseFloat(digits, 64)
	switch {
	case prefix != "":
		base := 1024.0
		if suffix == "b" {
			base = 1000
		}
		n *= math.Pow(base, float64(1+strings.Index("kmgt", prefix)))
	case !inBytes && n > 0 && n < 1e6:
		return 0, fmt.Errorf("%s has no unit; write %[2]sMiB or %[2]sGiB", show(s), decimal(n))
	}
	if err != nil || n > 1<<60 {
		return 0, fmt.Errorf("%s is too large a size; write one such as 512MiB or 1.5GB", show(s))
	}
	return int64(math.Round(n)), nil
}

func byteSize(v any) (int64, error) {
	s, _ := v.(string)
	if n, ok := number(v); ok {
		s = strconv.FormatFloat(n, 'f', -1, 64)
	}
	size, err := ParseSize(s)
	if err != nil {
		return 0, refusal{`a size with a unit, such as "512MiB" or "1.5GB"`,
			shape{"type": []string{"number", "string"}, "minimum": 0}, v}
	}
	return size, nil
}
