package geo

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"
)

// ErrInvalidGeoJSON reports text that [ReadGeoJSON] cannot take. If a coordinate
// or a ring is at fault, the error is an [ErrInvalidPoint] or an
// [ErrInvalidShape] as well.
var ErrInvalidGeoJSON = errors.New("invalid GeoJSON")

// The limits of [ReadGeoJSON].
const (
	maxGeoJSONBytes = 512 << 20
	maxNesting      = 16 // of GeometryCollections
)

// Feature is one thing on a map. One with a null geometry, or only lines, has
// neither a Region nor Points.
type Feature struct {
	ID         string         // a number is kept as it was written; "" if there is none
	Properties map[string]any // as encoding/json decodes them, so numbers are float64
	Region     *Region        // its polygons together, or nil if it has none
	Points     []Point        // those of a Point or a MultiPoint
}

// ReadGeoJSON returns the features of a FeatureCollection in order, or the one
// that a Feature or a bare geometry makes. The text must be UTF-8, and may start
// with a byte-order mark. Positions are longitude and latitude in degrees; an
// altitude is dropped. Rings follow the rules of [Region].
//
// Anything wrong with the text is an [ErrInvalidGeoJSON] that names the feature
// and the cause. So is more than 512 MiB of it, or GeometryCollections nested
// more than 16 deep.
func ReadGeoJSON(r io.Reader) ([]Feature, error) {
	text, err := io.ReadAll(io.LimitReader(r, maxGeoJSONBytes+1))
	switch {
	case err != nil:
		return nil, fmt.Errorf("reading GeoJSON: %w", err)
	case len(text) > maxGeoJSONBytes:
		return nil, fmt.Errorf("%w: it is longer than %d MiB", ErrInvalidGeoJSON, maxGeoJSONBytes>>20)
	}
	return parseGeoJSON(bytes.TrimPrefix(text, []byte("\ufeff")))
}

// An object has the members of every kind of GeoJSON object. They stay as text
// until its type says which matter, since others of those names may hold anything.
type object struct {
	Type        json.RawMessage `json:"type"`
	Features    json.RawMessage `json:"features"`
	ID          json.RawMessage `json:"id"`
	Properties  json.RawMessage `json:"properties"`
	Geometry    json.RawMessage `json:"geometry"`
	Geometries  json.RawMessage `json:"geometries"`
	Coordinates json.RawMessage `json:"coordinates"`
}

func parseObject(text []byte) (o object, kind string, err error) {
	var syntax *json.SyntaxError
	if err := json.Unmarshal(text, &o); errors.As(err, &syntax) {
		return o, "", fmt.Errorf("line %d: %w", 1+bytes.Count(text[:max(syntax.Offset-1, 0)], []byte("\n")), err)
	} else if err != nil || json.Unmarshal(o.Type, &kind) != nil {
		return o, "", fmt.Errorf(`%#.40q is not an object with a "type"`, bytes.TrimSpace(text))
	}
	return o, kind, nil
}

// parseArray returns the elements of the member that has a name.
func parseArray(name string, text json.RawMessage) (elements []json.RawMessage, err error) {
	if json.Unmarshal(text, &elements) != nil {
		return nil, fmt.Errorf("%q is missing, or is not an array", name)
	}
	return elements, nil
}

func parseGeoJSON(text []byte) ([]Feature, error) {
	if !utf8.Valid(text) { // which encoding/json would mend in silence
		return nil, fmt.Errorf("%w: it is compressed, or in an encoding other than UTF-8", ErrInvalidGeoJSON)
	}
	top, kind, err := parseObject(text)
	members := []json.RawMessage{text}
	if kind == "FeatureCollection" {
		members, err = parseArray("features", top.Features)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrInvalidGeoJSON, err)
	}
	var features []Feature
	for i, member := range members {
		var f Feature
		if err := f.parse(member); err != nil {
			return nil, fmt.Errorf("%w: feature %d%s: %w", ErrInvalidGeoJSON, i, f.label(), err)
		}
		features = append(features, f)
	}
	return features, nil
}

// parse sets f to a Feature or a bare geometry. After an error, f has what was
// read before it.
func (f *Feature) parse(text []byte) error {
	o, kind, err := parseObject(text)
	if err != nil {
		return err
	}
	if kind == "Feature" {
		if json.Unmarshal(o.ID, &f.ID) != nil {
			f.ID = string(o.ID)
		}
		if err := f.parseProperties(o.Properties); err != nil {
			return err
		}
		text = o.Geometry
	}
	var g geometry
	if err := g.add(text, 0); err != nil {
		return err
	}
	if f.Points = g.points; len(g.polygons) > 0 {
		f.Region, err = NewRegion(g.polygons...)
	}
	return err
}

func (f *Feature) parseProperties(text json.RawMessage) error {
	if text == nil {
		return nil
	}
	if none, err := parseArray("properties", text); err == nil && len(none) == 0 { // as PHP writes an empty object
		return nil
	}
	if err := json.Unmarshal(text, &f.Properties); err != nil {
		return fmt.Errorf(`"properties": %w`, err)
	}
	return nil
}

// label returns what a person would know f by, for an error.
func (f *Feature) label() string {
	for _, name := range []any{f.Properties["name"], f.Properties["NAME"], f.Properties["Name"], f.ID} {
		if name, _ := name.(string); name != "" {
			return fmt.Sprintf(" (%.60q)", name)
		}
	}
	return ""
}
