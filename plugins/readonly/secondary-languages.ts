/**
 * The most common labels in German, French, Spanish, Portuguese, Italian, Indonesian, Russian, Japanese and Korean.
 * The lists are incomplete, so in these languages the guard relies mostly on request classification.
 */
import { createContainsPattern, createPrefixPattern } from "../../src/text/index.ts";
import { createKindMatcher } from "./write-kinds.ts";

export const matchSecondaryWriteVerb = createKindMatcher(
  {
    like: ["gefällt mir|j['’]aime|me gusta|curtir|mi piace|suka$|нравится|いいね|좋아요"],
    comment: [
      "kommentieren|antworten$|commenter|répondre|comentar|responder|commenta|rispondi|balas$|ответить|返信$|댓글 달기",
    ],
    post: ["posten|veröffentlichen|publier|publicar|pubblica|опубликовать|投稿(?:する)?$|ポストする|게시$"],
    share: ["teilen|partager|compartir|compartilhar|condividi|bagikan|поделиться|シェア|공유"],
    follow: ["folgen|abonnieren|suivre|s['’]abonner|seguir$|suscribirse|segui|ikuti|подписаться|フォロー|팔로우"],
    message: ["(?:ab)?senden|envoyer|enviar|invia|kirim|отправить|送信|보내기|전송"],
    cart: [
      "in den (?:warenkorb|einkaufswagen)|ajouter au panier|(?:añadir|agregar) a(?:l| la) (?:carrito|cesta)|adicionar ao carrinho|aggiungi al carrello|(?:masukkan|tambah ke) keranjang|в корзину|カートに(?:入れる|追加)|장바구니 ?담기",
    ],
    order: [
      "(?:jetzt )?(?:kaufen|bestellen|buchen)|acheter|commander|réserver|comprar|reservar|acquista|compra|beli|купить|заказать|(?:今すぐ)?(?:購入|買う|注文を確定)|(?:바로 ?)?구매|주문하기",
    ],
    pay: ["bezahlen|payer|pagar|paga$|bayar|оплатить|支払う|결제"],
    delete: ["löschen|supprimer|eliminar|excluir|elimina|hapus|удалить|削除|삭제"],
    edit: ["speichern|enregistrer|guardar|salvar|salva|simpan|сохранить|저장"],
  },
  createPrefixPattern,
);

export const SECONDARY_READ_LABEL = createPrefixPattern(
  "such(?:e|en)|mehr|weitere|weiter$|nächste|zurück|filtern|sortieren|anzeigen|schließen$|(?:re)?chercher?|voir|afficher|suivante?|précédente?|filtrer|trier|fermer$",
  "buscar|pesquisar|ver|mostrar|cargar|carregar|siguiente|próxim[ao]|anterior|filtrar|ordenar|cerrar$|fechar$|cerca|mostra|vedi|successiv[ao]|filtra|chiudi$",
  "cari|lihat|tampilkan|muat|berikutnya|selanjutnya|urutkan|tutup$|найти|поиск|показать|ещё|далее$|закрыть$",
  "検索|もっと(?:見る|読む)|さらに表示|次へ|前へ|絞り込|並び替|閉じる|검색|더 ?보기|다음$|이전$|정렬|닫기",
);

export const SECONDARY_SEARCH_LABEL = createContainsPattern(
  "such(?:e|en|begriff)|(?:re)?chercher?|buscar?|búsqueda|pesquisar?|cerca|cari|поиск|найти|検索|검색",
);
