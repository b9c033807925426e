package console

import (
	"cmp"
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/hanbeon/hanbeon/internal/pay"
	"github.com/hanbeon/hanbeon/internal/platform/i18n"
	"github.com/hanbeon/hanbeon/internal/service/headline"
)

// form is a page that does one thing for an office. It posts to its own address, which holds what makes a repeat safe:
// a key of its own, or the version of the record that the clerk was shown.
type form struct {
	Title, Submit string
	// Back is where the form is left for.
	Back string
	// Facts say what the form is about, as things stand now.
	Facts  []fact
	Notes  []banner
	Fields []*field
	// Charges are those that a subscription will make if the form is sent.
	Charges *plannedCharges
	// Risky colours the button of what cannot be taken back.
	Risky bool

	// preview, if set, makes two steps of the form. It checks what was typed, and says what would follow.
	preview func() error
	// Asking is set on the second step.
	Asking bool

	// Closed says why the form cannot be sent. It is shown in place of the fields.
	Closed  string
	Problem *problem
	// Instead leads to the record that a refusal is about.
	Instead *tab
}

type fact struct{ Name, Value string }

type inputKind string

const (
	textInput   inputKind = "text"
	amountInput inputKind = "amount"
	phoneInput  inputKind = "tel"
	emailInput  inputKind = "email"
	dayInput    inputKind = "date"
	menuInput   inputKind = "menu"
	choiceInput inputKind = "choice"
	tickInput   inputKind = "tick"
)

type field struct {
	Kind                     inputKind
	Name, Label, Hint, Value string
	Required                 bool
	MaxRunes                 int
	Min, Max                 pay.Day
	Options                  []option
	// Half lets two fields share a row.
	Half bool
	// Wrong is what to say if a service refuses this field, which it calls by Name or by one of aliases.
	Wrong   string
	aliases []string
	Invalid bool
}

type option struct{ Value, Label string }

// ticked is the value of a box that is ticked.
const ticked = "yes"

func tickedIf(on bool) string {
	if on {
		return ticked
	}
	return ""
}

// refusal is the console's own reason not to go on, in the reader's language.
type refusal string

func (r refusal) Error() string { return string(r) }

func (f *form) add(fields ...*field) { f.Fields = append(f.Fields, fields...) }

func (f *form) fact(name, value string) {
	if value != "" {
		f.Facts = append(f.Facts, fact{name, value})
	}
}

func (f *form) note(tone headline.Tone, text string) {
	f.Notes = append(f.Notes, banner{Tone: tone, Text: text})
}

// close keeps the first reason that it is given.
func (f *form) close(why string) { f.Closed = cmp.Or(f.Closed, why) }

var errStale = pay.Errorf(pay.CodeVersionChanged, "the record has changed since the form was opened")

// errPinning sends the browser on to an address that has a missing parameter.
type errPinning struct{ address string }

func (errPinning) Error() string { return "the address lacks a parameter" }

// pin gives a parameter of the form's address, and first puts it there if it is missing. The browser's
// Back button then leads to the same form, and not to a new one that could do the same thing again.
func (req *request) pin(name, fresh string) (string, error) {
	switch value := pay.Clip(req.value(name), 64); {
	case value != "":
		return value, nil
	case req.posted():
		return "", pay.Invalid(name, "is required")
	}
	return "", errPinning{req.With(name, fresh)}
}

// once is the key of a form that makes a record.
func (req *request) once() (string, error) { return req.pin("once", rand.Text()) }

// runForm shows a form, or if it was posted calls submit, which gives the address to go on to.
func (req *request) runForm(f *form, submit func() (next string, err error)) error {
	if !req.posted() || f.Closed != "" {
		if req.posted() {
			req.status = http.StatusConflict
		}
		return req.show("form", f.Title, f)
	}
	err := req.readFields(f)
	switch {
	case req.r.PostForm.Has("edit"):
		err = nil
	case err != nil:
	case f.preview != nil && !req.r.PostForm.Has("confirmed"):
		err = f.preview()
		f.Asking = err == nil
	default:
		var next string
		if next, err = submit(); err == nil && next != "" {
			return req.redirect(next)
		} else if err == nil {
			return nil // submit has shown a page of its own
		}
	}
	if f.Problem = req.explainTo(f, err); err != nil && f.Problem == nil {
		return err
	}
	return req.show("form", f.Title, f)
}

// readFields refuses what a browser would not have sent.
func (req *request) readFields(f *form) (err error) {
	for _, input := range f.Fields {
		input.Value = req.typed(input.Name)
		offered := slices.ContainsFunc(input.Options, func(o option) bool { return o.Value == input.Value })
		if err == nil && (input.Required && input.Value == "" || input.Options != nil && !offered) {
			err = pay.Invalid(input.Name, "is required")
		}
	}
	return err
}

// explainTo marks the field that a refusal is about.
func (req *request) explainTo(f *form, err error) *problem {
	if own, ok := errors.AsType[refusal](err); ok {
		req.status = http.StatusConflict
		return &problem{Text: string(own)}
	}
	p := req.explain(err)
	refused, _ := errors.AsType[*pay.Error](err)
	if p == nil || refused.Code == pay.CodeRetryLater {
		return p
	}
	if refused.Code == pay.CodeVersionChanged {
		f.Facts, f.Closed = nil, p.Text
	}
	// The services word their refusals for programmers.
	if req.Language == i18n.Korean || refused.Code != pay.CodeUnsupported {
		p.Detail = ""
	}
	for _, input := range f.Fields {
		named := strings.HasPrefix(refused.Field+".", input.Name+".") || slices.Contains(input.aliases, refused.Field)
		if refused.Code == pay.CodeInvalid && named {
			input.Invalid = true
			return &problem{Text: cmp.Or(input.Wrong, req.Say("‘%s’ 항목을 확인해 주세요.", "Please check “%s”.", input.Label))}
		}
	}
	return p
}

// Address is where the page's form posts to.
func (p page) Address() string { return p.here() }

func (req *request) billNameField(name string) *field {
	return &field{
		Kind: textInput, Name: "name", Label: req.Pick("청구 내용", "What it is for"), Value: name, Required: true, MaxRunes: pay.MaxNameRunes,
		Hint: req.Pick("고객의 결제 화면과 영수증에 나옵니다.", "The customer sees this when paying, and on the slip."),
	}
}

func (req *request) reasonField() *field {
	return &field{Kind: textInput, Name: "reason", Label: req.Pick("사유", "Reason"), Required: true, MaxRunes: pay.MaxReasonRunes, Wrong: req.Word("invalid", "reason")}
}

// IsFirstStep reports whether the button only leads to the question.
func (f *form) IsFirstStep() bool { return f.preview != nil && !f.Asking }

// pinVersion gives the revision that the form was opened on.
func (req *request) pinVersion(now int64) (int64, error) {
	pinned, err := req.pin("version", strconv.FormatInt(now, 10))
	if err != nil {
		return 0, err
	}
	version, err := strconv.ParseInt(pinned, 10, 64)
	if err != nil {
		return 0, pay.Invalid("version", "must be a number")
	}
	return version, nil
}
