package appliance

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const maxNameLength, maxFileNameLength = 64, 255

// canonical makes two spellings that look the same, the same.
func canonical(name string) string { return norm.NFC.String(strings.TrimSpace(name)) }

// checkName accepts any script, but nothing that would stop being text in a log or a path.
func checkName(owner, name string) error { return checkNameUpTo(maxNameLength, owner, name) }

// checkFileName allows what file systems do.
func checkFileName(name string) error { return checkNameUpTo(maxFileNameLength, "recording", name) }

func checkNameUpTo(longest int, owner, name string) error {
	switch {
	case strings.Trim(name, ". ") == "":
		return fmt.Errorf("a %s needs a name", owner)
	case utf8.RuneCountInString(name) > longest:
		return fmt.Errorf("a %s's name may have at most %d characters", owner, longest)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return r == '/' || unicode.IsControl(r) }):
		return fmt.Errorf("a %s's name may have no slash or control character", owner)
	}
	return nil
}
