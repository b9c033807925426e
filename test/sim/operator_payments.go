package sim

import (
	"slices"

	"github.com/hanbeon/hanbeon/internal/pay"
)

func (s *shop) attendPayment(payment *pay.Payment) {
	w, id, c := s.w, payment.ID, s.gateway.byOrderID[payment.ID]
	if payment.Path == pay.PathExternal {
		c = s.gateway.find(payment.ExternalID, payment.TransactionID)
	}
	if payment.Attention != nil && c != nil {
		s.alarmed[c.orderID] = append(s.alarmed[c.orderID], payment.Attention.Kind)
	}
	switch {
	case payment.Untraced() && s.outsideBeforeRestore[id] != nil:
		s.attachUntraced(payment, s.outsideBeforeRestore[id])
	case payment.InFlight() && tookIDOf(payment, c):
		s.cancelTakenCharge(c)
	case payment.InFlight():
		s.resolve(payment, c)
	case (payment.Attention != nil && payment.Status == pay.PaymentApproved || payment.Late != "") && c != nil && c.misreported && c.paidAt == 0:
		s.takeBack(payment, c)
	case slices.ContainsFunc(payment.OpenRefunds, func(refund *pay.Refund) bool { return s.attendRefund(payment, refund, c) }):
	case payment.Attention != nil:
		w.operatorDoes("dismiss payment", id, func(p *process) error { return errorOf(p.Repairs.Dismiss(background, id, theOperator)) })
	}
}

// attachUntraced names the charge of a payment that a restore left with no ids.
func (s *shop) attachUntraced(payment *pay.Payment, c *charge) {
	s.w.operatorDoes("attach an untraced charge", payment.ID, func(p *process) error {
		account, err := p.Merchants.Connect(background, s.id, accountName)
		if err != nil {
			return err
		}
		return errorOf(p.Repairs.Attach(background, account, pay.Ref{GatewayOrderID: c.orderID, TransactionID: c.transactionID}, payment.OrderIDs(), theOperator))
	})
}

// tookIDOf reports whether a restored batch has used the id of a forgotten charge for other orders. c may be nil.
func tookIDOf(payment *pay.Payment, c *charge) bool {
	return c != nil && c.beforeRestore && c.balance() > 0 && c.amount != payment.Amount &&
		slices.ContainsFunc(payment.OrderIDs(), func(id string) bool { return !slices.Contains(c.orderIDs, id) })
}

// resolve ends an unknown payment if the console is clear about it. c is nil if the gateway never heard of it.
func (s *shop) resolve(payment *pay.Payment, c *charge) {
	w, id := s.w, payment.ID
	paid := c != nil && c.state == pay.ResultPaid && len(c.cancels) == 0 && !c.tampered
	absent := c == nil || c.state == pay.ResultAbsent || c.tampered
	if !paid && !absent || w.chance(0.3) || w.clock().Sub(payment.SentAt) <= 2*pay.Lease {
		return
	}
	evidence := pay.Evidence{MoneyMoved: paid}
	if paid {
		evidence.TransactionID = c.transactionID
	}
	if c != nil {
		c.outcomeGiven = true
	}
	switch {
	case !w.faults.careless || c == nil || c.tampered || w.chance(0.3):
	case absent:
		w.reach(`operator: wrongly says "charged"`)
		evidence, c.misreported = pay.Evidence{MoneyMoved: true, TransactionID: c.transactionID}, true
	case w.chance(0.5):
		w.reach(`operator: wrongly says "not charged"`)
		evidence, c.late = pay.Evidence{}, true
	default:
		w.reach("operator: mistypes a transaction id")
		evidence.TransactionID = c.transactionID[1:]
	}
	if evidence.MoneyMoved {
		c.byEvidence = true
	}
	w.operatorDoes("resolve payment", id, func(p *process) error { return errorOf(p.Repairs.Resolve(background, id, evidence, theOperator)) })
}

// takeBack corrects a payment that was wrongly resolved as charged.
func (s *shop) takeBack(payment *pay.Payment, c *charge) {
	w := s.w
	for _, refund := range payment.OpenRefunds {
		w.operatorDoes("end a queued refund", refund.ID, func(p *process) error {
			return errorOf(p.Repairs.ResolveRefund(background, refund.ID, false, theOperator))
		})
	}
	w.operatorDoes("correct payment", payment.ID, func(p *process) error {
		_, err := p.Repairs.Correct(background, payment.ID, pay.Correction{}, theOperator)
		if err == nil && c.correctedAt == 0 {
			c.correctedAt = w.now
		}
		return err
	})
}

// attendRefund reports whether the refund needed an operator.
func (s *shop) attendRefund(payment *pay.Payment, refund *pay.Refund, c *charge) bool {
	w := s.w
	switch {
	case refund.Unassigned:
		s.assign(payment, refund, c)
	// A refund is never sent, or sent again, for a charge that the gateway denies.
	case (refund.Sends >= 3 || c != nil && c.vanished) && w.clock().Sub(refund.LeaseUntil) > pay.Lease && c.canceled(pay.RefundPending) == 0:
		paidOut := slices.ContainsFunc(c.cancels, func(each *cancel) bool { return each.refundID == refund.ID && each.Status == pay.RefundSucceeded })
		c.refundHindered = true // if only by crashes between the intents and the sends
		w.operatorDoes("resolve refund", refund.ID, func(p *process) error {
			return errorOf(p.Repairs.ResolveRefund(background, refund.ID, paidOut, theOperator))
		})
	default:
		return false
	}
	return true
}

func (s *shop) assign(payment *pay.Payment, refund *pay.Refund, c *charge) {
	w, taxFree := s.w, refund.TaxFreeAmount
	var asked *refundAsked
	if i := slices.IndexFunc(c.cancels, func(each *cancel) bool { return each.ID == refund.CancelID }); i >= 0 {
		taxFree, asked = c.cancels[i].TaxFreeAmount, s.askedFor(c.cancels[i].Reason)
	}
	shares := sharesOf(payment, refund.Amount, taxFree)
	if asked != nil && hasRoom(payment.Order(asked.orderID), refund.Amount, taxFree) { // the merchant knows what a restore forgot
		shares = []pay.Share{{OrderID: asked.orderID, Amount: refund.Amount, TaxFreeAmount: taxFree}}
	}
	mistyped := len(shares) > 0 && w.now < w.stormEnd && w.chance(0.3)
	if mistyped {
		w.reach("operator: mistypes a tax-free part")
		shares[0].TaxFreeAmount = 999_999_999
	}
	w.operatorDoes("assign refund", refund.ID, func(p *process) error {
		_, err := p.Repairs.AssignRefund(background, refund.ID, shares, theOperator)
		if err == nil && mistyped {
			w.violate(BooksAgree, "refund %s of %d was assigned with a tax-free part of %d", refund.ID, refund.Amount, shares[0].TaxFreeAmount)
		}
		return err
	})
}

func hasRoom(order *pay.Order, amount, taxFree int64) bool {
	if order == nil {
		return false
	}
	taxFreeLeft := order.TaxFreeAmount - order.RefundedTaxFree
	return taxFree <= taxFreeLeft && amount-taxFree <= order.Amount-order.RefundedAmount-taxFreeLeft
}

// sharesOf spreads a cancel over the orders, its tax-free part and the rest each where there is room.
func sharesOf(payment *pay.Payment, amount, taxFree int64) (shares []pay.Share) {
	var taxFreeLeft, left int64
	for _, order := range payment.Orders {
		taxFreeLeft, left = taxFreeLeft+order.TaxFreeAmount-order.RefundedTaxFree, left+order.Amount-order.RefundedAmount
	}
	taxFree = min(max(taxFree, amount-(left-taxFreeLeft)), taxFreeLeft)
	taxed := amount - taxFree
	for _, order := range payment.Orders {
		room := order.TaxFreeAmount - order.RefundedTaxFree
		ofTaxFree, ofTaxed := min(taxFree, room), min(taxed, order.Amount-order.RefundedAmount-room)
		if ofTaxFree+ofTaxed > 0 {
			shares = append(shares, pay.Share{OrderID: order.ID, Amount: ofTaxFree + ofTaxed, TaxFreeAmount: ofTaxFree})
			taxFree, taxed = taxFree-ofTaxFree, taxed-ofTaxed
		}
	}
	return shares
}
