package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"
)

// maxInteger is the largest that every JSON reader holds exactly.
const maxInteger = 1 << 53

// Decode checks arguments against the operation's schema. The library's
// validator is not used because its messages quote values, which can be secrets.
func (Op[A, R]) Decode(raw json.RawMessage) (args A, err error) {
	var value any
	if len(bytes.TrimSpace(raw)) > 0 {
		if err := json.Unmarshal(raw, &value); err != nil {
			return args, invalid("the arguments are not JSON: %v", err)
		}
	}
	if value == nil {
		value = map[string]any{}
	}
	if err := check(accepted(reflect.TypeFor[A]()), value, ""); err != nil {
		return args, err
	}
	// Encoded again, 1e6 and 100.0 become the integers that they are.
	raw, err = json.Marshal(value)
	if err != nil {
		return args, err
	}
	err = json.Unmarshal(raw, &args)
	return args, err
}

// check returns what is wrong with the JSON value at path, or nil.
func check(schema *jsonschema.Schema, value any, path Arg) error {
	if schema.Type == "" && schema.Types == nil {
		return nil
	}
	kind := kindOf(value)
	if kind != schema.Type && !slices.Contains(schema.Types, kind) {
		return wrongType(schema, kind, path)
	}
	switch value := value.(type) {
	case float64:
		return checkInteger(schema, value, path)
	case string:
		return checkString(schema, value, path)
	case []any:
		if schema.MaxItems != nil && len(value) > *schema.MaxItems {
			return invalid("%s has %d items; give at most %d", path, len(value), *schema.MaxItems)
		}
		for i, item := range value {
			if err := check(schema.Items, item, Arg(fmt.Sprintf("%s[%d]", path, i))); err != nil {
				return err
			}
		}
	case map[string]any:
		return checkObject(schema, value, path)
	}
	return nil
}

func kindOf(value any) string {
	switch value := value.(type) {
	case bool:
		return "boolean"
	case string:
		return "string"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	case float64:
		if value == math.Trunc(value) {
			return "integer"
		}
		return "number"
	}
	return "null"
}

func wrongType(schema *jsonschema.Schema, kind string, path Arg) error {
	expected := cmp.Or(schema.Type, strings.Join(schema.Types, " or "))
	if path == "" {
		return invalid("the arguments must be of type %s, not %s", expected, kind)
	}
	return invalid("%s must be of type %s, not %s", path, expected, kind)
}

func invalid(format string, args ...any) error { return Errorf(CodeInvalidArgument, format, args...) }

func checkInteger(schema *jsonschema.Schema, n float64, path Arg) error {
	least, most := float64(-maxInteger), float64(maxInteger)
	if schema.Minimum != nil {
		least = *schema.Minimum
	}
	if schema.Maximum != nil {
		most = *schema.Maximum
	}
	switch {
	case n < least:
		return invalid("%s must be at least %.0f", path, least)
	case n > most:
		return invalid("%s must be at most %.0f", path, most)
	}
	return nil
}

func checkString(schema *jsonschema.Schema, text string, path Arg) error {
	switch {
	case strings.ContainsRune(text, 0):
		return invalid("%s holds a NUL character; remove it", path)
	case schema.MaxLength != nil && utf8.RuneCountInString(text) > *schema.MaxLength:
		return invalid("%s must have at most %d characters", path, *schema.MaxLength)
	case schema.Enum != nil && !slices.Contains(schema.Enum, any(text)):
		return invalid("%s cannot be %q; use one of: %s", path, clip(text, 40), strings.Join(Choices(schema), ", "))
	}
	return nil
}

// Choices lists the values of an enum.
func Choices(schema *jsonschema.Schema) (values []string) {
	for _, value := range schema.Enum {
		values = append(values, fmt.Sprint(value))
	}
	return values
}

func checkObject(schema *jsonschema.Schema, object map[string]any, path Arg) error {
	if path != "" {
		path += "."
	}
	for _, name := range slices.Sorted(maps.Keys(object)) {
		property := schema.Properties[name]
		if schema.Properties == nil {
			property = schema.AdditionalProperties
		}
		if property == nil {
			return invalid("%q is not an argument; use: %s", string(path)+clip(name, 60), strings.Join(schema.PropertyOrder, ", "))
		}
		// Models often send null for an argument that they mean to leave out.
		if object[name] == nil {
			delete(object, name)
		} else if err := check(property, object[name], path+Arg(clip(name, 60))); err != nil {
			return err
		}
	}
	for _, name := range schema.Required {
		if _, given := object[name]; !given {
			return invalid("%s is required", path+Arg(name))
		}
	}
	return nil
}

// clip makes a caller's text fit to repeat in a message: short, and with nothing unprintable.
func clip(text string, limit int) string {
	quoted := strconv.Quote(fmt.Sprintf("%.*s", limit, text))
	return quoted[1 : len(quoted)-1]
}
