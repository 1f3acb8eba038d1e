package main

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"golang.org/x/text/language"
)

const idnHeader = `# Derived from github.com/zonedb/zonedb and, like it, under the ODbL 1.0: see NOTICE.md.
# scripts	letters	tlds
`

// scriptNames maps ISO 15924 codes to the keys of unicode.Scripts. Historic and minor scripts are
// omitted, so a label in one is unconfirmed.
var scriptNames = map[string]string{
	"Arab": "Arabic", "Armn": "Armenian", "Beng": "Bengali", "Bopo": "Bopomofo", "Cyrl": "Cyrillic",
	"Deva": "Devanagari", "Ethi": "Ethiopic", "Geor": "Georgian", "Grek": "Greek", "Gujr": "Gujarati",
	"Guru": "Gurmukhi", "Hang": "Hangul", "Hani": "Han", "Hans": "Han", "Hant": "Han", "Hebr": "Hebrew",
	"Hira": "Hiragana", "Jpan": "Han Hiragana Katakana", "Kana": "Katakana", "Khmr": "Khmer", "Knda": "Kannada",
	"Kore": "Hangul", "Laoo": "Lao", "Latn": "Latin", "Mlym": "Malayalam", "Mymr": "Myanmar", "Orya": "Oriya",
	"Sinh": "Sinhala", "Taml": "Tamil", "Telu": "Telugu", "Thaa": "Thaana", "Thai": "Thai", "Tibt": "Tibetan",
}

// alphabets holds the letters outside ASCII of languages in the Latin script. A registry's table
// for such a language accepts these, not the whole script. Model-labelled.
var alphabets = map[string]string{
	"bs": "čćđšž", "ca": "àçèéíïòóúü·", "cs": "áčďéěíňóřšťúůýž", "cy": "âêîôûŵŷ", "da": "åæéø", "de": "äöü",
	"es": "áéíñóúü", "et": "äõöšüž", "fi": "åäö", "fo": "áæðíóøúý", "fr": "àâæçèéêëîïôùûüÿœ", "gn": "ãẽĩõũỹñ",
	"hr": "čćđšž", "hu": "áéíóöőúüű", "is": "áæðéíóöúýþ", "it": "àèéìòù", "lb": "äéë", "lt": "ąčęėįšųūž",
	"lv": "āčēģīķļņšūž", "nl": "éëï", "no": "åæø", "pl": "ąćęłńóśźż", "pt": "áàâãçéêíóôõú", "ro": "ăâîșț",
	"sk": "áäčďéíĺľňóôŕšťúýž", "sl": "čšž", "sq": "çë", "sv": "åäéöü", "tr": "çğıöşü",
}

// generateIDNTable returns one row for each set of accepted characters, with the TLDs that accept it.
func generateIDNTable(policyDirectory fs.FS) (string, error) {
	lines, err := readLines(policyDirectory, "idn-policies.derived.tsv")
	if err != nil {
		return "", err
	}
	tldsByCharacters := map[string][]string{}
	for _, line := range lines {
		cells := strings.Split(line, "\t")
		if len(cells) != 3 {
			return "", fmt.Errorf("row %q has %d columns, expected 3", line, len(cells))
		}
		if characters := formatCharacters(strings.Split(cells[2], ",")); cells[1] == "tables" && characters != "\t" {
			tldsByCharacters[characters] = append(tldsByCharacters[characters], cells[0])
		}
	}
	var rows []string
	for characters, tlds := range tldsByCharacters {
		rows = append(rows, characters+"\t"+strings.Join(tlds, " "))
	}
	return idnHeader + joinSorted(rows), nil
}

// formatCharacters returns the scripts and letters columns for IDN tables named by BCP 47 tags.
func formatCharacters(tags []string) string {
	var scripts, letters []string
	for _, tag := range tags {
		base, _, _ := strings.Cut(tag, "-")
		// The region names the registry's country, which would change the likely script of "sr-ME".
		script, confidence := language.Make(base).Script()
		if explicit, explicitConfidence := language.Make(tag).Script(); explicitConfidence == language.Exact {
			script, confidence = explicit, explicitConfidence
		}
		switch {
		case tag == "" || confidence == language.No:
		case script.String() == "Latn" && base != "mul" && base != "und":
			letters = append(letters, strings.Split(alphabets[base], "")...)
		default:
			scripts = append(scripts, strings.Fields(scriptNames[script.String()])...)
		}
	}
	if slices.Contains(scripts, "Latin") {
		letters = nil
	}
	return strings.Join(sortDistinct(scripts), " ") + "\t" + strings.Join(sortDistinct(letters), "")
}
