package scene

// Reserve is asked by a reader before it takes more memory, in bytes. An error ends the reading.
type Reserve func(bytes int64) error

// Unlimited is a Reserve that refuses nothing.
func Unlimited(int64) error { return nil }
