package cl

// Expand returns a source as [Context.Build] gives it to the driver: after the macros and
// structs of the options, and with its headers written in. No macro is replaced.
func Expand(source string, options ...BuildOption) (string, error) {
	x, err := expand(source, newRecipe(options))
	if err != nil {
		return "", err
	}
	return x.text.String(), nil
}
