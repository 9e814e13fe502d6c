package importer

// These read one value as a file's cell is read, for orders that come from elsewhere. So do ReadAmount, ReadDeposit and ReadDate.

// IsBlank reports whether a text stands for no value.
func IsBlank(text string) bool { return isBlank(text) }

// ReadPhone also finds a number among words. It is "" for one that is blank or hidden.
func ReadPhone(text string) (string, error) { return readPhone(text) }

// ReadEmail takes one address, or a blank.
func ReadEmail(text string) (string, error) { return readEmail(text, true) }
