package console

import (
	"context"
	"strconv"
	"strings"

	"github.com/hanbeon/hanbeon/internal/apitypes"
	"github.com/hanbeon/hanbeon/internal/pay"
	"github.com/hanbeon/hanbeon/internal/service/customers"
	"github.com/hanbeon/hanbeon/internal/service/headline"
)

// madeIDLength gives an id that is made for a clerk 50 bits, and keeps it short enough to read out.
const madeIDLength = 10

// madeID is the same for each post of one form.
func madeID(prefix, merchantID, once string) string {
	return prefix + strings.ToLower(pay.DerivedID(merchantID, prefix, once)[:madeIDLength])
}

func (req *request) detailFields(contact customers.Contact, receipt apitypes.CashReceiptRequest) []*field {
	number := req.Pick("적어 두면 현금, 계좌이체, 가상계좌 결제에 현금영수증이 자동으로 발급됩니다.", "With a number here, cash, transfers and deposits get a receipt by themselves.")
	return append([]*field{
		{Kind: textInput, Name: "name", Label: req.Pick("이름", "Name"), Value: contact.Name, MaxRunes: pay.MaxCustomerNameRunes},
		{
			Kind: phoneInput, Name: "phone", Label: req.Pick("전화번호", "Phone"), Value: groupedPhone(contact.Phone), Half: true,
			Wrong: req.Pick("전화번호를 010-1234-5678처럼 끝까지 적어 주세요.", "Please give the whole phone number, such as 010-1234-5678."),
		},
		{Kind: emailInput, Name: "email", Label: req.Pick("이메일", "E-mail"), Value: contact.Email, Half: true},
	}, req.receiptFields(receipt, req.Pick("등록 안 함", "None"), number)...)
}

func (req *request) typedDetails(version int64) (customers.Request, error) {
	receipt, err := req.typedReceipt()
	contact := customers.Contact{Name: req.typed("name"), Phone: req.typed("phone"), Email: req.typed("email")}
	return customers.Request{Contact: contact, CashReceipt: &receipt, Version: &version}, err
}

func (c console) addCustomer(ctx context.Context, req *request) error {
	once, err := req.once()
	if err != nil {
		return err
	}
	merchantID := req.Key.MerchantID
	f := &form{Title: req.Pick("고객 추가", "Add a customer"), Submit: req.Pick("추가하기", "Add"), Back: link("/customers")}
	f.add(req.detailFields(customers.Contact{}, apitypes.CashReceiptRequest{})...)
	f.Fields[0].Required = true
	f.add(&field{
		Kind: textInput, Name: "customer_id", Label: req.Pick("고객번호", "Customer id"), MaxRunes: 64,
		Hint:  req.Pick("엑셀 파일에서 쓰는 번호가 있으면 그대로 적고, 없으면 비워 두세요. 바꾸거나 지울 수 없으니 이름이나 전화번호는 쓰지 마세요.", "Give the id that your spreadsheets use, or leave it empty. It cannot be changed or erased, so do not use a name or a phone number."),
		Wrong: req.Pick("고객번호는 64자 이내로, / 없이 적어 주세요.", "Please give an id of at most 64 characters, with no slash."),
	})
	return req.runForm(f, func() (string, error) {
		request, err := req.typedDetails(0)
		if err != nil {
			return "", err
		}
		id := req.typed("customer_id")
		if id == "" {
			id = madeID("c-", merchantID, once)
			if err := c.refuseNamesake(ctx, req, f, id, request.Contact); err != nil {
				return "", err
			}
		}
		_, _, err = c.Customers.Put(ctx, merchantID, id, request)
		if pay.CodeOf(err) == pay.CodeVersionChanged {
			f.Instead = &tab{Link: customerLink(id), Name: req.Pick("그 고객 보기", "See that customer")}
			if req.typed("customer_id") == "" {
				return "", refusal(req.Pick("이 양식으로는 이미 고객을 추가했습니다. 다른 고객은 고객 목록에서 새로 추가해 주세요.", "This form has already added a customer. Start again from the list to add another."))
			}
			return "", refusal(req.Pick("이 고객번호를 쓰는 고객이 이미 있습니다.", "Another customer has that id."))
		}
		return afterAction(customerLink(id), "saved"), err
	})
}

// refuseNamesake keeps a customer from being entered twice. Brothers and sisters share a phone, but not a name too.
func (c console) refuseNamesake(ctx context.Context, req *request, f *form, id string, contact customers.Contact) error {
	if _, whole := pay.ParsePhone(contact.Phone); !whole {
		return nil
	}
	found, err := c.Customers.List(ctx, req.Key.MerchantID, customers.Filter{Contact: customers.Contact{Name: contact.Name, Phone: contact.Phone}})
	if err != nil || len(found.Records) == 0 || found.Records[0].ID == id {
		return err
	}
	f.Instead = &tab{Link: customerLink(found.Records[0].ID), Name: req.Pick("그 고객 보기", "See that customer")}
	return refusal(req.Pick("이름과 전화번호가 같은 고객이 이미 있습니다. 그래도 따로 추가하려면 고객번호를 적어 주세요.", "A customer has that name and phone already. To add another all the same, give them an id."))
}

// customerForm begins a form about the customer that the address names.
func (c console) customerForm(ctx context.Context, req *request, title, submit string) (*form, *customers.Opened, error) {
	customer, err := c.findCustomer(ctx, req)
	if err != nil {
		return nil, nil, err
	}
	f := &form{Title: title, Submit: submit, Back: customerLink(customer.ID)}
	f.fact(req.Pick("고객", "Customer"), customer.Contact.Name)
	f.fact(req.Pick("고객번호", "Customer id"), customer.ID)
	if customer.Erased() {
		f.close(req.Word("problem", pay.CodeCustomerErased))
	}
	return f, customer, nil
}

func (c console) editCustomer(ctx context.Context, req *request) error {
	f, customer, err := c.customerForm(ctx, req, req.Pick("고객 정보 수정", "Correct the details"), req.Pick("저장하기", "Save"))
	if err != nil {
		return err
	}
	version, err := req.pinVersion(customer.Rev)
	if err != nil {
		return err
	}
	if version != customer.Rev && !req.posted() {
		return errPinning{req.With("version", strconv.FormatInt(customer.Rev, 10))} // the form is about to show the newer details
	}
	f.add(req.detailFields(customer.Contact, customer.CashReceipt)...)
	if customer.HasPhone() {
		f.note(headline.Wait, req.Pick("전화번호를 바꾸거나 지우면 이미 보낸 결제 링크가 모두 취소됩니다. 새 링크를 만들어 보내 주세요.", "Changing or removing the phone number cancels the links that were sent. Make a new one afterwards."))
	}
	return req.runForm(f, func() (string, error) {
		request, err := req.typedDetails(version)
		if err == nil {
			_, _, err = c.Customers.Put(ctx, customer.MerchantID, customer.ID, request)
		}
		return afterAction(f.Back, "saved"), err
	})
}

func (c console) eraseCustomer(ctx context.Context, req *request) error {
	f, customer, err := c.customerForm(ctx, req, req.Pick("이 고객을 삭제할까요?", "Erase this customer?"), req.Pick("영구 삭제하기", "Erase for good"))
	if err != nil {
		return err
	}
	if req.posted() {
		f.Closed = "" // erasing is safe to repeat
	}
	bills, err := c.Orders.OfCustomer(ctx, customer.MerchantID, customer.ID)
	if err != nil {
		return err
	}
	f.fact(req.Pick("전화번호", "Phone"), groupedPhone(customer.Contact.Phone))
	if len(bills.Unpaid) > 0 {
		f.fact(req.Pick("미납", "Unpaid"), req.Say("%d건, %s", "%[2]s (bills: %[1]d)", len(bills.Unpaid), totalsOf(bills.Unpaid).String()))
	}
	f.fact(req.Pick("지워지는 것", "What goes"), req.Pick("이름, 전화번호, 이메일, 현금영수증 번호, 등록된 카드. 정기결제는 해지되고 결제 링크는 취소됩니다.", "The name, phone, e-mail, receipt number and saved cards. Subscriptions and links are canceled."))
	f.fact(req.Pick("남는 것", "What stays"), req.Pick("고객번호, 청구서와 결제 기록, 발급된 현금영수증. 지운 정보도 백업에는 35일 동안 남습니다.", "The id, the bills and payments, and receipts that were issued. Backups keep the rest for 35 days."))
	f.Risky = true
	f.add(&field{
		Kind: tickInput, Name: "understood", Required: true, Wrong: req.Pick("삭제하려면 확인란을 선택해 주세요.", "Tick the box to erase the customer."),
		Label: req.Pick("되돌릴 수 없고, 이 고객번호를 다시 쓸 수 없다는 것을 확인했습니다.", "I understand that this cannot be undone, and that the id cannot be used again."),
	})
	return req.runForm(f, func() (string, error) {
		if _, err := c.Customers.Erase(ctx, customer.MerchantID, customer.ID); err != nil {
			return "", err
		}
		return c.afterStop(ctx, f, customer, "erased")
	})
}
