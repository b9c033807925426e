// Package orders keeps what each merchant is owed, and the history of each order.
package orders

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hanbeon/hanbeon/internal/apitypes"
	"github.com/hanbeon/hanbeon/internal/pay"
	"github.com/hanbeon/hanbeon/internal/storage/records"
)

// Service registers, amends and reads orders, and records what the desk takes and hands back for them. It moves no money.
type Service struct {
	table *records.Table
	// StageReceipt adds an order's cash receipt to a change that the desk made. asked may be nil.
	StageReceipt func(ctx context.Context, tx *records.Tx, order *pay.Order, asked *apitypes.CashReceiptRequest) error
	// RepairReceipt adds an order's cash receipt to the repair of that order, if the receipt needs repair too.
	RepairReceipt func(ctx context.Context, tx *records.Tx, order *pay.Order) (staged bool, err error)
	// RefuseForDuplicate refuses to refund an order while a second charge of it is going back.
	RefuseForDuplicate func(context.Context, *pay.Order) error
}

// New makes a Service. payments.New sets its functions.
func New(table *records.Table) *Service { return &Service{table: table} }

// NewOrder is an order to be registered.
type NewOrder struct {
	ID    string
	Terms pay.Terms
	// Collect is nil for an order that Hanbeon is not to charge by itself.
	Collect *pay.Collect
}

type registrarKey struct{}

// WithRegistrar makes history name a key for the orders that are registered under the context. It is for the work of
// staff: the orders of a merchant's own server are many, and stay as small as they can be.
func WithRegistrar(ctx context.Context, keyID string) context.Context {
	return context.WithValue(ctx, registrarKey{}, keyID)
}

// build refuses a Collect that cannot begin now.
func (n NewOrder) build(ctx context.Context, merchantID string, now time.Time) (*pay.Order, error) {
	order := &pay.Order{MerchantID: merchantID, ID: n.ID, Terms: n.Terms, Status: pay.OrderReady, CreatedAt: now}
	order.RegisteredBy, _ = ctx.Value(registrarKey{}).(string)
	if n.Collect == nil {
		return order, nil
	}
	if err := n.Collect.Check(n.Terms, now); err != nil {
		return nil, err
	}
	order.BeginCollection(*n.Collect, now, now)
	return order, nil
}

// Register stores an order. Asking for the same again changes nothing, even once its day has passed.
func (s *Service) Register(ctx context.Context, merchantID string, request NewOrder) (order *pay.Order, created bool, err error) {
	if err := cmp.Or(pay.CheckOrderID("id", request.ID), request.Terms.Validate()); err != nil {
		return nil, false, err
	}
	order, refusal := request.build(ctx, merchantID, s.table.Now())
	if refusal == nil {
		if err := s.table.Save(ctx, order); !records.Lost(err) {
			return order, err == nil, err
		}
	}
	switch order, err = s.Get(ctx, merchantID, request.ID); {
	case pay.CodeOf(err) == pay.CodeNotFound && refusal != nil:
		return nil, false, refusal
	case err != nil:
		return nil, false, err
	}
	if field := order.DiffersFrom(request.Terms, request.Collect); field != "" {
		return nil, false, &pay.Error{Code: pay.CodeOrderDiffers, Field: field, OrderID: order.ID, Message: "the order is already registered with another value"}
	}
	return order, false, nil
}

// Get reads one of a merchant's orders.
func (s *Service) Get(ctx context.Context, merchantID, id string) (*pay.Order, error) {
	if !pay.IsOrderID(id) {
		return nil, records.NotFound(records.KindOrder)
	}
	order, err := records.Get[pay.Order](ctx, s.table, records.OrderKey(merchantID, id))
	if err == nil && order == nil {
		return nil, records.NotFound(records.KindOrder)
	}
	return order, err
}

// Exists reports whether the merchant has registered an order.
func (s *Service) Exists(ctx context.Context, merchantID, id string) (bool, error) {
	_, err := s.Get(ctx, merchantID, id)
	if pay.CodeOf(err) == pay.CodeNotFound {
		return false, nil
	}
	return err == nil, err
}

// GetAll has nil for an order that does not exist.
func (s *Service) GetAll(ctx context.Context, merchantID string, ids []string) ([]*pay.Order, error) {
	return records.GetAll[pay.Order](ctx, s.table, records.OrderKeys(merchantID, ids))
}

// CheckIDs refuses a list of orders that one payment could not take.
func CheckIDs(ids []string) error {
	if len(ids) < 1 || len(ids) > pay.MaxOrders {
		return pay.Invalid("order_ids", "must name 1 to %d orders", pay.MaxOrders)
	}
	for i, id := range ids {
		field := fmt.Sprintf("order_ids[%d]", i)
		if err := pay.CheckOrderID(field, id); err != nil {
			return err
		}
		if slices.Contains(ids[:i], id) {
			return pay.Invalid(field, "names order %s a second time", id)
		}
	}
	return nil
}

// Named reads the orders that a request names for one payment.
func (s *Service) Named(ctx context.Context, merchantID string, ids []string) ([]*pay.Order, error) {
	if err := CheckIDs(ids); err != nil {
		return nil, err
	}
	orders, err := s.GetAll(ctx, merchantID, ids)
	if err != nil {
		return nil, err
	}
	for i, order := range orders {
		field := fmt.Sprintf("order_ids[%d]", i)
		if order == nil {
			return nil, NotFound(field, ids[i])
		}
		if order.Currency != orders[0].Currency {
			return nil, pay.Invalid(field, "is in %s, but the first order is in %s", order.Currency, orders[0].Currency)
		}
	}
	return orders, nil
}

// NotFound refuses a request whose field names an order that is not registered.
func NotFound(field, id string) *pay.Error {
	return &pay.Error{Code: pay.CodeOrderNotFound, Field: field, OrderID: id, Message: "order " + id + " is not registered"}
}

// Revision is a change to a ready order.
type Revision struct {
	Amend func(*pay.Terms)
	// Collect, if set, begins collection, or begins it again.
	Collect *pay.Collect
	// Version, if set, is the revision that the caller read. It keeps them from undoing a stop that they have not seen.
	Version int64
}

// Revise changes a ready order.
func (s *Service) Revise(ctx context.Context, merchantID, id string, revision Revision) (*pay.Order, error) {
	return s.changeOrder(ctx, merchantID, id, func(order *pay.Order) (*pay.Entry, error) {
		if order.Status == pay.OrderReady && revision.Version != 0 && revision.Version != order.Rev {
			return nil, order.VersionChanged()
		}
		before, terms := order.Terms, order.Terms
		revision.Amend(&terms)
		changed, err := order.Revise(terms, revision.Collect, s.table.Now())
		if err != nil || changed == "" {
			return nil, err
		}
		entry := &pay.Entry{Kind: pay.EntryAmended, Result: changed}
		if was, is := apitypes.Money(before.Amount, before.Currency), apitypes.Money(terms.Amount, terms.Currency); was != is {
			entry.Detail = was + " → " + is
		}
		return entry, nil
	})
}

// Cancel withdraws a ready order. Doing so again changes nothing.
func (s *Service) Cancel(ctx context.Context, merchantID, id string) (*pay.Order, error) {
	return s.changeOrder(ctx, merchantID, id, func(order *pay.Order) (*pay.Entry, error) {
		if order.Status == pay.OrderCanceled {
			return nil, nil
		}
		return &pay.Entry{Kind: pay.EntryCanceled}, order.Cancel()
	})
}

// changeOrder writes nothing if change returns no entry.
func (s *Service) changeOrder(ctx context.Context, merchantID, id string, change func(*pay.Order) (*pay.Entry, error)) (order *pay.Order, err error) {
	err = s.table.Decide(ctx, func() (err error) {
		if order, err = s.Get(ctx, merchantID, id); err != nil {
			return err
		}
		entry, err := change(order)
		if err != nil || entry == nil {
			return err
		}
		return Describe(s.table, s.table.Begin().Put(order), order, &pay.OrderChange{Entry: *entry}).Commit(ctx)
	})
	s.table.ReportFault(ctx, err, merchantID, "changing the order", records.OrderKey(merchantID, id))
	return order, err
}

// List lists a merchant's orders.
func (s *Service) List(ctx context.Context, merchantID string, filter records.Filter) (records.Page[pay.Order], error) {
	return records.ReadOwn[pay.Order](ctx, s.table, merchantID, filter)
}
