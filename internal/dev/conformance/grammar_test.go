package conformance

import "strings"

// keyForms go with every theme.
const keyForms = `
	(TYPE | PERSIST | TTL | PTTL | EXPIRETIME | PEXPIRETIME) $key
	(EXISTS $key [$key $key] | (DEL | UNLINK) $other [$key])
	(RENAME $key $key | RENAMENX $key $key | COPY $key $key [REPLACE])
	(EXPIRE $key $sec | PEXPIRE $key $msec | EXPIREAT $key $at | PEXPIREAT $key $pat) [NX | XX] [GT | LT]
	(KEYS $glob | RANDOMKEY | DBSIZE | PUBLISH $key $value | SCAN 0 [MATCH $glob] [COUNT $positive] [TYPE (string | hash | list | set | zset)])`

const (
	expiry      = `EX $sec | PX $msec | EXAT $at | PXAT $pat`
	fieldExpiry = `EX $future | PX $futurems | EXAT $at | PXAT $pat`
	limit       = `[LIMIT $count $count]`
	someKeys    = `(1 $key | 2 $key $key | 3 $key $key $key)`
	weighted    = `(1 $key [WEIGHTS $weight] | 2 $key $key [WEIGHTS $weight $weight] | ` +
		`3 $key $key $key [WEIGHTS $weight $weight $weight]) [AGGREGATE (SUM | MIN | MAX)]`
	area = `(FROMMEMBER $member | FROMLONLAT $point) (BYRADIUS $length | BYBOX $length $length) $unit [ASC | DESC]`

	// distancesKey alone holds scores that depend on the maths library.
	distancesKey = "distances"
)

// A form is a part of the grammar: a word, or a bracket and its alternatives.
type form struct {
	word         string
	alternatives [][]form
}

var spaced = strings.NewReplacer("(", " ( ", ")", " ) ", "[", " [ ", "]", " ] ", "#{", " #{ ", "{", " { ", "}", " } ")

func parseForms(text string) (forms [][]form) {
	for line := range strings.Lines(strings.TrimSpace(text)) {
		forms = append(forms, parseAlternatives(&args{strings.Fields(spaced.Replace(line))})[0])
	}
	return forms
}

func parseAlternatives(a *args) [][]form {
	alternatives := [][]form{nil}
	for a.more() {
		f := form{word: a.str()}
		switch f.word {
		case ")", "]", "}":
			return alternatives
		case "|":
			alternatives = append(alternatives, nil)
			continue
		case "(", "[", "{", "#{":
			f.alternatives = parseAlternatives(a)
		}
		last := &alternatives[len(alternatives)-1]
		*last = append(*last, f)
	}
	return alternatives
}
