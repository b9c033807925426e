package headline

import (
	"slices"

	"github.com/hanbeon/hanbeon/internal/apitypes"
	"github.com/hanbeon/hanbeon/internal/pay"
	"github.com/hanbeon/hanbeon/internal/platform/i18n"
	"github.com/hanbeon/hanbeon/internal/service/operator"
)

// answers are the lines of one payment's history that its standing rests on. Any may be nil.
type answers struct {
	// last is the gateway's last clear answer.
	last *pay.Entry
	// unanswered is the latest lookup, if it came after that and got no clear answer.
	unanswered *pay.Entry
	// evidence is an operator's finding that no answer has followed.
	evidence *pay.Entry
	// dismissal is an operator's closing of the payment's case.
	dismissal *pay.Entry
	// abandoned is the end of a watch whose lookups were never answered.
	abandoned *pay.Entry
}

func answersIn(d *operator.OrderDetail) map[string]answers {
	all := map[string]answers{}
	for _, p := range d.Payments {
		var a answers
		for _, entry := range d.Entries {
			if entry.PaymentID == p.ID {
				a.add(p, entry)
			}
		}
		all[p.ID] = a
	}
	return all
}

func (a *answers) add(p *pay.Payment, entry *pay.Entry) {
	result := pay.ResultKind(entry.Result)
	noCharge := result == pay.ResultAbsent || result == pay.ResultDeclined
	isClear := noCharge || result == pay.ResultPaid || result == pay.ResultIssued
	switch entry.Kind {
	case pay.EntryOperator:
		switch {
		case pay.EndsWatch(entry):
			a.abandoned = entry
		case entry.Result == "dismissed":
			a.dismissal = entry
		case entry.Result == "corrected" && a.evidence != nil: // the gateway may still have been silent
			a.evidence = entry
		case entry.Result == "corrected":
			a.last, a.unanswered = entry, nil
		case entry.RefundID != "" || !isClear:
		case p.Path == pay.PathExternal: // a charge is attached only after a lookup
			a.last = entry
		default:
			a.evidence, a.unanswered = entry, nil
		}
	case pay.EntryRefundAnswer:
		if result == pay.ResultRefunded {
			a.last, a.unanswered, a.evidence = entry, nil, nil
		}
	case pay.EntryAnswer, pay.EntryLookup, pay.EntryNotice, pay.EntryRefundSending, pay.EntryExpired, pay.EntryAdopted:
		// Inside the lease, a lookup may lag behind the charge.
		lags := result == pay.ResultAbsent && p.Holds() && !entry.At.After(p.LeaseUntil)
		switch {
		case isClear && !lags:
			a.last, a.unanswered, a.evidence, a.abandoned = entry, nil, nil, nil
		case entry.Result == "unknown" && entry.Kind != pay.EntryAnswer:
			a.unanswered = entry
		default:
			a.unanswered = nil
		}
	}
}

// tellBasis dates the headline by its stalest part, since the rest is no older.
func (w *writer) tellBasis() {
	unconfirmed := w.Has(Disputed)
	for _, p := range w.AtGateway() {
		a := w.answers[p.ID]
		if a.unanswered != nil && a.unanswered.At.After(w.UnansweredAt) {
			w.UnansweredAt = a.unanswered.At
		}
		if a.last != nil && a.last.Detail == pay.DetailCancelPending {
			w.doubt(RefundOpen)
			w.tell("결제사에 지급을 기다리는 취소가 있습니다. 지급되면 환불로 반영합니다.", "The gateway has a cancel that is waiting to be paid out. It is booked as a refund once it is.")
		}
		switch {
		case a.evidence != nil:
			unconfirmed = true
			w.doubt(Unconfirmed)
			w.tell("%s에 운영자가 증빙으로 확정한 결과이며, 그 뒤로 결제사의 답은 없었습니다(%s).",
				"At %s an operator decided the outcome from evidence, and the gateway has not answered since (%s).", w.when(a.evidence.At), a.evidence.Detail)
		case p.InFlight():
			unconfirmed = true
		case a.last == nil && (p.Holds() || p.Late != ""):
			unconfirmed = true
			w.doubt(Unconfirmed)
		case a.last == nil:
			unconfirmed = unconfirmed || w.MayYetCharge(p) && p.Sent()
		case w.ConfirmedAt.IsZero() || a.last.At.Before(w.ConfirmedAt):
			w.ConfirmedAt = a.last.At
		}
	}
	if p := w.find(func(p *pay.Payment) bool { return w.answers[p.ID].abandoned != nil }); p != nil {
		unconfirmed = true
		w.doubt(Unconfirmed)
		w.tell("결제사 계정이 해지되어 %s의 시도를 끝까지 확인하지 못했습니다.", "The gateway account was retired before the try at %s could be checked to the end.", w.when(p.CreatedAt))
	}
	w.tellUnconfirmedRefunds()
	switch {
	case unconfirmed:
		w.Basis = notConfirmed
	case !w.ConfirmedAt.IsZero() && w.find(w.refundUnconfirmed) != nil:
		w.Basis = i18n.Textf("결제사가 마지막으로 답한 때는 %s이며, 환불금 지급은 확인해 주지 않았습니다.",
			"The gateway last answered at %s, and has not confirmed the refund's payout.", w.when(w.ConfirmedAt))
	case !w.ConfirmedAt.IsZero():
		w.Basis = w.confirmed()
	default:
		w.Basis = w.basisOfNoMoney()
	}
	if !w.UnansweredAt.IsZero() {
		w.Basis = i18n.Textf("%s %s의 조회에는 결제사가 답하지 않았습니다.", "%s It did not answer the lookup at %s.", w.Basis, w.when(w.UnansweredAt))
	}
}

var notConfirmed = i18n.T("결제사가 확인한 결과가 아닙니다.", "The gateway has not confirmed this.")

func (w *writer) confirmed() i18n.Text {
	return i18n.Textf("결제사에서 마지막으로 확인한 때는 %s입니다.", "The gateway last confirmed this at %s.", w.when(w.ConfirmedAt))
}

// basisOfNoMoney is for an order whose tries, if it has any, have all ended with nothing taken.
func (w *writer) basisOfNoMoney() i18n.Text {
	for _, p := range slices.Backward(w.Payments) {
		switch last := w.answers[p.ID].last; {
		case last != nil && (p.Sent() || tookMoneyInVain(p)):
			if w.ConfirmedAt = last.At; w.Order.PaidOutside() {
				return i18n.Textf("이전 결제 시도를 결제사에서 마지막으로 확인한 때는 %s입니다.", "The gateway last answered about the earlier tries at %s.", w.when(last.At))
			}
			return w.confirmed()
		case p.Sent() && (p.Failure == nil || p.Failure.Code != pay.CodeGatewayUnreachable):
			return notConfirmed
		}
	}
	return i18n.T("Hanbeon에서 결제사로 보낸 결제는 없습니다.", "Hanbeon has sent no charge to a gateway.")
}

// tellUnconfirmedRefunds tells of refunds whose outcome is not the gateway's word on the payout.
func (w *writer) tellUnconfirmedRefunds() {
	if p := w.find(watchesPayout); p != nil {
		w.tellPayoutUnconfirmed(apitypes.Money(p.Amount, p.Currency))
	}
	for _, refund := range w.Refunds {
		amount, evidence := apitypes.Money(refund.Amount, refund.Currency), w.evidenceFor(refund)
		switch last := w.answers[refund.PaymentID].last; {
		case evidence != nil && refund.Status == pay.RefundSucceeded && refund.CancelID == "",
			evidence != nil && refund.Status == pay.RefundFailed && refund.Sends > 0 && (last == nil || last.At.Before(evidence.At)):
			w.doubt(Unconfirmed)
			w.tell("%s 환불의 결과는 결제사의 응답이 아니라 운영자의 증빙으로 확정했습니다(%s).",
				"The outcome of the refund of %s rests on an operator's evidence, not on the gateway's answer (%s).", amount, evidence.Detail)
		case refund.Unconfirmed:
			w.tellPayoutUnconfirmed(amount)
		}
	}
}

func (w *writer) tellPayoutUnconfirmed(amount string) {
	w.doubt(Unconfirmed)
	w.tell("결제사가 %s 환불을 접수했지만, 결제자의 계좌에 입금되었는지는 알려 주지 않았습니다.",
		"The gateway accepted the refund of %s, and has not said that it reached the payer's account.", amount)
}

// evidenceFor is an operator's finding about a refund, or nil.
func (w *writer) evidenceFor(refund *pay.Refund) *pay.Entry {
	for _, e := range w.Entries {
		if e.Kind == pay.EntryOperator && e.RefundID == refund.ID && (e.Result == string(pay.ResultRefunded) || e.Result == string(pay.ResultDeclined)) {
			return e
		}
	}
	return nil
}

// refundUnconfirmed reports whether a refund of the payment is booked, though the gateway has not shown its payout.
func (w *writer) refundUnconfirmed(p *pay.Payment) bool {
	return slices.ContainsFunc(w.Refunds, func(r *pay.Refund) bool {
		return r.PaymentID == p.ID && r.Status == pay.RefundSucceeded && (r.Unconfirmed || r.CancelID == "" && w.evidenceFor(r) != nil)
	})
}
