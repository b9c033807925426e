package console

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"

	"github.com/hanbeon/hanbeon/internal/apitypes"
	"github.com/hanbeon/hanbeon/internal/pay"
	"github.com/hanbeon/hanbeon/internal/service/headline"
	"github.com/hanbeon/hanbeon/internal/service/subscriptions"
)

// termFields leaves out the first day, unless it can still be chosen.
func (req *request) termFields(t pay.SubscriptionTerms, withStart bool) []*field {
	amount := req.amountField(req.Pick("금액", "Amount"), t.Amount, "KRW")
	amount.Half = true
	fields := append([]*field{req.billNameField(t.Name), amount}, req.taxFreeFields(t.Amount, t.TaxFreeAmount, "KRW")...)

	day := &field{Kind: menuInput, Name: "day", Label: req.Pick("결제일", "Day of the month"), Half: true}
	if withStart {
		fields = append(fields, &field{
			Kind: dayInput, Name: "starts_on", Label: req.Pick("첫 결제일", "First charge"), Value: string(t.StartsOn), Min: req.today(), Required: true, Half: true,
			Wrong: req.Pick("첫 결제일은 오늘부터 2년 안의 날짜여야 합니다.", "The first charge must be today, or within two years."),
		})
		day.Options = []option{{"", req.Pick("첫 결제일과 같은 날", "That of the first charge")}}
	}
	if _, _, startDay := cmp.Or(t.StartsOn, req.today()).Date(); t.DayOfMonth != 0 && (!withStart || t.DayOfMonth != startDay) {
		day.Value = strconv.Itoa(t.DayOfMonth)
	}
	for n := 1; n <= 30; n++ {
		day.Options = append(day.Options, option{strconv.Itoa(n), req.Say("%d일", "%d", n)})
	}
	day.Options = append(day.Options, option{"31", req.Pick("말일", "The last day")})

	every := &field{Kind: menuInput, Name: "every_months", Label: req.Pick("주기", "How often"), Value: strconv.Itoa(t.EveryMonths), Half: true}
	every.Options = []option{{"1", req.Pick("매월", "Monthly")}}
	for n := 2; n <= 12; n++ {
		every.Options = append(every.Options, option{strconv.Itoa(n), req.Say("%d개월마다", "Every %d months", n)})
	}
	return append(fields, day, every, &field{
		Kind: dayInput, Name: "ends_on", Label: req.Pick("종료일", "Ends on"), Value: string(t.EndsOn), Half: true,
		Hint:  req.Pick("비워 두면 해지할 때까지 계속됩니다.", "Left empty, it goes on until it is canceled."),
		Wrong: req.Pick("종료일은 오늘이나 첫 결제일보다 앞설 수 없습니다.", "The end must not be past, or before the first charge."),
	})
}

// typedTerms are the given ones with the form's fields in place of theirs.
func (req *request) typedTerms(t pay.SubscriptionTerms) (pay.SubscriptionTerms, error) {
	amount, taxFree, err := req.typedAmounts("KRW")
	t.Name, t.Amount, t.TaxFreeAmount = req.typed("name"), amount, taxFree
	t.StartsOn, t.EndsOn = cmp.Or(pay.Day(req.typed("starts_on")), t.StartsOn), pay.Day(req.typed("ends_on"))
	// Both are among their menus' options, and an empty day is 0.
	t.DayOfMonth, _ = strconv.Atoi(req.typed("day"))
	t.EveryMonths, _ = strconv.Atoi(req.typed("every_months"))
	return t, err
}

func (req *request) addTermFacts(f *form, t pay.SubscriptionTerms) {
	f.fact(req.Pick("청구 내용", "For"), t.Name)
	f.fact(req.Pick("금액", "Amount"), apitypes.Money(t.Amount, "KRW")+" · "+req.Cycle(t))
	f.fact(req.Pick("과세 구분", "VAT"), req.Tax(t.Amount, t.TaxFreeAmount))
	if t.EndsOn != "" {
		f.fact(req.Pick("종료일", "Ends on"), req.Date(t.EndsOn.Start()))
	}
}

// showCharges puts the next charges on a form, with what would keep them from being made.
func (c console) showCharges(ctx context.Context, req *request, f *form, s *subscriptions.Shown) error {
	f.Charges = &plannedCharges{Shown: s}
	obstacle, err := c.readObstacle(ctx, req, s.CustomerID)
	if obstacle != "" && nextCharge(s) != nil {
		f.note(headline.Wait, obstacle)
	}
	return err
}

func (c console) startSubscription(ctx context.Context, req *request) error {
	f, customer, err := c.customerForm(ctx, req, req.Pick("정기결제 등록", "Start a subscription"), req.Pick("이대로 등록하기", "Start it"))
	if err != nil {
		return err
	}
	once, err := req.once()
	if err != nil {
		return err
	}
	id := madeID("s-", customer.MerchantID, once)
	usedUp := func() {
		f.Back = subscriptionLink(id)
		f.close(req.Pick("이 양식으로는 이미 정기결제를 등록했습니다.", "This form has already started a subscription."))
	}
	if existing, err := c.Table.Subscription(ctx, customer.MerchantID, id); err != nil {
		return err
	} else if existing != nil && !req.r.PostForm.Has("confirmed") {
		usedUp()
	}
	blank := pay.SubscriptionTerms{CustomerID: customer.ID, EveryMonths: 1}
	m, err := c.Merchants.FreshMerchant(ctx, customer.MerchantID)
	if err != nil {
		return err
	}
	f.add(req.termFields(blank, true)...)
	f.Fields[slices.IndexFunc(f.Fields, func(input *field) bool { return input.Name == "all_tax_free" })].Value = tickedIf(m.TaxFreeByDefault)
	overlap := &field{Kind: tickInput, Name: "allow_overlap", Label: req.Pick("중복이 아닙니다(형제자매 등). 둘 다 청구합니다.", "It is not the same bill (a brother or sister, say). Charge both.")}
	if req.typed(overlap.Name) != "" {
		f.add(overlap)
	}
	put := func(dryRun bool) (*subscriptions.Shown, error) {
		terms, err := req.typedTerms(blank)
		if err != nil {
			return nil, err
		}
		request := subscriptions.Request{Terms: terms, Overlap: pay.AllowedOverlap{Any: overlap.Value == ticked}, DryRun: dryRun}
		shown, _, err := c.Subscriptions.Put(ctx, customer.MerchantID, id, request)
		switch refused, _ := errors.AsType[*pay.Error](err); pay.CodeOf(err) {
		case pay.CodeSubscriptionDiffers:
			usedUp()
		case pay.CodeSubscriptionOverlaps:
			f.add(overlap)
			f.Instead = &tab{Link: subscriptionLink(refused.SubscriptionID), Name: req.Pick("겹치는 정기결제 보기", "See the other subscription")}
			if refused.OrderID != "" {
				f.Instead = &tab{Link: orderLink(customer.MerchantID, refused.OrderID), Name: req.Pick("겹치는 청구서 보기", "See the other bill")}
			}
		}
		return shown, err
	}
	f.preview = func() error {
		shown, err := put(true)
		if err != nil {
			return err
		}
		req.addTermFacts(f, shown.SubscriptionTerms)
		return c.showCharges(ctx, req, f, shown)
	}
	return req.runForm(f, func() (string, error) { return afterAction(subscriptionLink(id), "started"), errorOf(put(false)) })
}

// subscriptionForm begins a form about the subscription that the address names.
func (c console) subscriptionForm(ctx context.Context, req *request, title, submit string) (*form, *subscriptions.Shown, error) {
	s, err := c.Subscriptions.Get(ctx, req.Key.MerchantID, req.r.PathValue("subscription"))
	if err != nil {
		return nil, nil, err
	}
	customer, err := c.readName(ctx, req, s.CustomerID)
	f := &form{Title: title, Submit: submit, Back: subscriptionLink(s.ID)}
	f.fact(req.Pick("고객", "Customer"), customer.String())
	if !s.Live() {
		f.close(req.Pick("이미 해지되었거나 끝난 정기결제입니다.", "The subscription has been canceled, or has ended."))
	}
	return f, s, err
}

// pinSubscription reports whether a subscription has changed since its form was opened. The revision would not do,
// since it also rises with each month's work.
func (req *request) pinSubscription(s *subscriptions.Shown) (stale bool, err error) {
	state, _ := json.Marshal([]any{s.Changes, s.Status, s.SubscriptionTerms}) // numbers, text and days
	digest := pay.DerivedID(string(state))
	seen, err := req.pin("seen", digest)
	return seen != digest, err
}

// changeTerms commits an amendment only on the terms that the clerk was shown. A repeat finds it made, and is no error.
func (c console) changeTerms(ctx context.Context, f *form, s *subscriptions.Shown, stale bool, terms pay.SubscriptionTerms) (string, error) {
	terms, err := terms.Normalized()
	if err != nil && stale {
		return "", errStale
	} else if err != nil {
		return "", err
	}
	after, err := c.Subscriptions.Amend(ctx, s.MerchantID, s.ID, func(t *pay.SubscriptionTerms) {
		if !stale && t.Differs(s.SubscriptionTerms) == "" {
			*t = terms
		}
	})
	if err == nil && after.Differs(terms) != "" {
		return "", errStale
	}
	return afterAction(f.Back, "saved"), err
}

func (c console) previewTerms(ctx context.Context, req *request, f *form, s *subscriptions.Shown, terms pay.SubscriptionTerms) error {
	after, err := c.Subscriptions.PreviewAmendment(ctx, s.MerchantID, s.ID, func(t *pay.SubscriptionTerms) { *t = terms })
	if err != nil {
		return err
	}
	req.addTermFacts(f, after.SubscriptionTerms)
	return c.showCharges(ctx, req, f, after)
}

func (c console) amendSubscription(ctx context.Context, req *request) error {
	f, s, err := c.subscriptionForm(ctx, req, req.Pick("정기결제 변경", "Amend the subscription"), req.Pick("이대로 변경하기", "Amend it"))
	if err != nil {
		return err
	}
	stale, err := req.pinSubscription(s)
	if err != nil {
		return err
	}
	if stale && !req.r.PostForm.Has("confirmed") {
		f.close(req.Word("problem", pay.CodeVersionChanged))
	}
	f.add(req.termFields(s.SubscriptionTerms, s.Calendar.Last.Month == "")...)
	f.preview = func() error {
		terms, err := req.typedTerms(s.SubscriptionTerms)
		if err != nil {
			return err
		}
		if err = c.previewTerms(ctx, req, f, s, terms); err == nil && len(f.Charges.Written) > 0 {
			f.note(headline.Wait, req.Pick("이미 만들어진 청구서는 바뀌지 않습니다. 그 달도 바꾸려면 그 청구서를 따로 수정하세요.", "A bill that is already made keeps its terms. To change that month too, amend the bill itself."))
		}
		return err
	}
	return req.runForm(f, func() (string, error) {
		terms, err := req.typedTerms(s.SubscriptionTerms)
		if err != nil {
			return "", err
		}
		return c.changeTerms(ctx, f, s, stale, terms)
	})
}

func (c console) skipMonth(ctx context.Context, req *request) error {
	return c.setSkipped(ctx, req, true)
}

func (c console) unskipMonth(ctx context.Context, req *request) error {
	return c.setSkipped(ctx, req, false)
}

func (c console) setSkipped(ctx context.Context, req *request, skipped bool) error {
	f, s, err := c.subscriptionForm(ctx, req, "", req.Pick("건너뛰기", "Skip it"))
	if err != nil {
		return err
	}
	month := pay.Month(req.value("month"))
	if err := pay.CheckMonth("month", month); err != nil {
		return err
	}
	stale, err := req.pinSubscription(s)
	if err != nil {
		return err
	}
	terms := s.SubscriptionTerms
	// Months that are past are dropped, since a subscription can name only so many.
	terms.SkipMonths = slices.DeleteFunc(slices.Clone(terms.SkipMonths), func(m pay.Month) bool { return m == month || m < s.Calendar.Last.Month })
	f.Title = req.Say("%s 결제를 건너뛸까요?", "Skip %s?", req.Month(month))
	if skipped {
		terms.SkipMonths = append(terms.SkipMonths, month)
	} else {
		f.Title, f.Submit = req.Say("%s도 청구할까요?", "Bill %s after all?", req.Month(month)), req.Pick("청구하기", "Bill it")
	}
	switch order, err := c.Orders.Get(ctx, s.MerchantID, s.OrderID(month)); {
	case err != nil && pay.CodeOf(err) != pay.CodeNotFound:
		return err
	case err == nil && order.SubscriptionID == s.ID:
		f.Back = orderLink(s.MerchantID, order.ID)
		f.close(req.Pick("이 달의 청구서는 이미 만들어졌습니다. 받지 않으려면 그 청구서를 취소해 주세요.", "That month's bill is already made. To skip the month, cancel the bill."))
	case !skipped && month <= s.Calendar.Last.Month:
		f.close(req.Pick("이 달의 청구 시기는 이미 지났습니다. 받으려면 청구서를 따로 만들어 주세요.", "The time to bill that month has passed. To charge it, make a bill of its own."))
	case stale && !req.posted():
		f.close(req.Word("problem", pay.CodeVersionChanged))
	}
	if f.Closed == "" {
		if err := c.previewTerms(ctx, req, f, s, terms); err != nil {
			return err
		}
	}
	return req.runForm(f, func() (string, error) { return c.changeTerms(ctx, f, s, stale, terms) })
}
