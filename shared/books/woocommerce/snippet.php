// Tingting: a QR code and a pay link for the orders that it collects.
function tingting_pay_link( $order ) {
	// Tingting's own webhook knows the address and the secret, and its name lists the payment methods.
	$ids     = WC_Data_Store::load( 'webhook' )->search_webhooks( array( 'search' => 'Tingting order.updated', 'limit' => 1 ) );
	$webhook = $ids ? wc_get_webhook( $ids[0] ) : null;
	if ( ! $order || ! $webhook ) {
		return '';
	}
	$methods = preg_match( '/\((.+)\)/', $webhook->get_name(), $listed ) ? explode( ',', $listed[1] ) : array( 'bacs' );
	$method  = strtolower( $order->get_payment_method() );
	$unpaid  = 'cod' === $method ? array( 'on-hold', 'pending', 'processing' ) : array( 'on-hold', 'pending' );
	if ( ! in_array( $method, $methods, true ) || ! $order->has_status( $unpaid ) ) {
		return '';
	}
	return add_query_arg(
		array(
			'order'     => $order->get_id(),
			'signature' => bin2hex( base64_decode( $webhook->generate_signature( 'pay:' . $order->get_id() ) ) ),
		),
		str_replace( '/webhooks/woocommerce', '/pay/woocommerce', $webhook->get_delivery_url() )
	);
}

function tingting_show_qr( $order_id ) {
	static $shown = false;
	$link = $shown ? '' : tingting_pay_link( wc_get_order( $order_id ) );
	if ( $link ) {
		$shown = true;
		printf(
			'<p style="text-align:center"><a href="%s"><img src="%s" width="280" alt="VietQR"><br>Thanh toán đơn hàng</a></p>',
			esc_url( $link ),
			esc_url( $link . '&show=qr' )
		);
	}
}
// At the top of the page or, in a theme that lacks that place, further down.
add_action( 'woocommerce_before_thankyou', 'tingting_show_qr' );
add_action( 'woocommerce_thankyou_bacs', 'tingting_show_qr' );
add_action( 'woocommerce_thankyou', 'tingting_show_qr' );

add_action( 'woocommerce_email_before_order_table', function ( $order, $to_admin, $plain_text ) {
	$link = $to_admin ? '' : tingting_pay_link( $order );
	if ( $link && $plain_text ) {
		echo 'Thanh toán đơn hàng: ' . esc_url_raw( $link ) . "\n\n";
	} elseif ( $link ) {
		printf( '<p><a href="%s">Thanh toán đơn hàng</a></p>', esc_url( $link ) );
	}
}, 5, 3 );
